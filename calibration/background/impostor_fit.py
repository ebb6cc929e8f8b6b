"""Fitting the score normalisation to the impostors at the imitation doors."""

from typing import NamedTuple

import numpy as np
import scipy.optimize

from calibration.background.trials import TAIL, Door, Impostors
from edge.recognition.arrays import Floats
from edge.recognition.scoring.normalisation import Cohort, ImpostorModel, Terms

_MEASURED_RATE = 1e-4
_FEWEST_EVENTS = 10  # past the rate at which a door is measured
_DOORS_HELD = 0.9  # the share of the doors at which that rate must hold
_LEAST_NATS = 1.0
_RIDGE = 1e-5  # holds at zero the weight of a term that the doors never vary


class Margins(NamedTuple):
    """For what real doors do that the imitation ones do not. Each is a share of the scale."""

    always: float
    small_household: float
    terms: dict[str, float]
    """Added to the weights of these terms."""


class Fit(NamedTuple):
    model: ImpostorModel
    measured_rate: float
    """The false match rate at which each door was checked. Rarer ones are extrapolated."""
    door_scores: dict[Door, float]
    """The score that each door's impostors reach at that rate."""


def fit_impostor_model(doors: dict[Door, Impostors], cohort: Cohort, margins: Margins) -> Fit:
    offset, crowding, scales = _most_likely(Impostors.join(list(doors.values())))
    for term, margin in margins.terms.items():
        scales[Terms._fields.index(term)] += margin * scales[0]
    fewest_pairs = min(float(door.counts.sum()) for door in doors.values())
    rate = max(_MEASURED_RATE, _FEWEST_EVENTS / fewest_pairs)

    def widened(factor: float) -> Fit:
        scale, *weights = (scales * factor).astype(np.float32)
        margin = margins.small_household * float(scale)
        model = ImpostorModel(
            cohort, offset, float(scale), Terms(np.asarray(crowding), *weights), margin
        )
        reached = {door: _score_at(rate, model, door, pairs) for door, pairs in doors.items()}
        return Fit(model, rate, reached)

    hardest = np.quantile(list(widened(1).door_scores.values()), _DOORS_HELD)
    return widened(max(1, float(hardest / -np.log10(rate))) * (1 + margins.always))


def _most_likely(pairs: Impostors) -> tuple[float, float, Floats]:
    """The offset, the crowding's weight, and the scale followed by the other terms' weights.

    The offset comes from the slope within each door's tail. Fitted with the rest, it would also
    absorb the differences between doors, and flatten the slope that rare rates rest on. The rest
    are by maximum likelihood, in which a pair below the tail counts only as being below it.
    """
    crowding, terms = pairs.terms[:, 0], pairs.terms.astype(float)
    terms[:, 0] = 1
    in_tail = pairs.closeness > pairs.censored_at
    shares = pairs.counts / in_tail.sum()
    tenfold = float(np.mean((pairs.closeness - pairs.censored_at)[in_tail]) * np.log(10))
    offset = float(pairs.censored_at[in_tail].mean() + np.log10(TAIL) * tenfold)
    rises = (np.maximum(pairs.closeness, pairs.censored_at) - offset) / tenfold

    def cost(weights: Floats) -> tuple[float, Floats]:
        scale = terms @ weights[1:]
        nats = np.log(10) * (rises - weights[0] * crowding) / scale
        # The law holds only in the tail, so no pair is taken to be likelier than this.
        free, nats = nats > _LEAST_NATS, np.maximum(nats, _LEAST_NATS)
        losses = np.where(in_tail, nats + np.log(scale), -np.log(-np.expm1(-nats)))
        slopes = free * np.where(in_tail, 1, np.exp(-nats) / np.expm1(-nats))
        by_crowding = -np.log(10) * (shares * slopes / scale) @ crowding
        gradient = np.append(by_crowding, (shares * (in_tail - slopes * nats) / scale) @ terms)
        return shares @ losses + _RIDGE * weights @ weights / 2, gradient + _RIDGE * weights

    start = np.eye(1 + terms.shape[1])[1]
    bounds = [(0.05 * first, None) for first in start]
    best = scipy.optimize.minimize(cost, start, jac=True, bounds=bounds).x * tenfold
    return offset, float(best[0]), best[1:]


def _score_at(rate: float, model: ImpostorModel, door: Door, pairs: Impostors) -> float:
    scores = model.normalised(pairs.closeness, Terms(*pairs.terms.T), door.household)
    order = np.argsort(-scores)
    return float(np.interp(rate * pairs.counts.sum(), pairs.counts[order].cumsum(), scores[order]))
