"""Fitting the stranger model, so that its promise holds at the worst of the imitation doors."""

from typing import NamedTuple

import numpy as np
import scipy  # loads its parts on first use, and a plain `train` never needs these

from calibration.background.trials import Trial
from edge.recognition.arrays import Floats
from edge.recognition.scoring.strangers import HOUSEHOLD_SIZES, SHARED_FLAWS, StrangerModel


class _Recipe(NamedTuple):
    lda_weights: tuple[float, ...]
    """One for each of HOUSEHOLD_SIZES."""
    tail_scale: float
    """The rise in likeness that makes a stranger e times rarer, roughly."""
    margin: float
    """Taken off every score, in powers of ten."""


# A small household shows little of what its camera does to Sp-(2D)²LDA, so that counts less.
_FUSED = _Recipe((0.2, 0.5, 1, 1.25, 1.5), tail_scale=0.08, margin=0)
# Alone, it sees more in a shared sitting than any imitation camera gives it.
_LDA_ALONE = _Recipe((1, 1, 1, 1, 1), tail_scale=0.02, margin=3)
_NETWORK_SPREAD = 0.2
"""A network is weighted so that strangers' closeness has about this standard deviation."""
_LEAST_SHARED_FLAW = 0.5
"""In tail scales. A flaw on both sides always counts, even if no imitation camera needed it."""

# Every pair in the tail is kept; of the rest a few stand for all.
_TAIL = 0.015
_SAMPLED = 0.005
# Most residents come with fair pictures, so their bar matters most.
_CLEAN_DOOR_WEIGHT = 20


class _Door(NamedTuple):
    likeness: Floats
    hazards: Floats
    shares: Floats
    """Of all stranger-resident pairs, the share that each row stands for."""
    usual_hazards: Floats


def fit_stranger_model(trials: dict[str, list[Trial]], stranger_cosine: Floats) -> StrangerModel:
    mean, spread = stranger_cosine
    recipe = _FUSED if spread else _LDA_ALONE
    network_weight = _NETWORK_SPREAD * (1 - mean) / spread if spread else 0
    usual_network = np.array(mean + 0.4 * spread, np.float32)
    fusions, bars = [], []
    for size, lda_weight in zip(HOUSEHOLD_SIZES, recipe.lda_weights, strict=True):
        fusion = np.array([lda_weight, network_weight], np.float32)
        doors = [_observe(door, size, fusion, usual_network) for door in trials.values()]
        bar = _fit_bar(doors, recipe.tail_scale)
        one_in_1000, one_in_10000 = np.transpose([_tail(door, bar) for door in doors])
        # Rarer than was seen, the tail is extended as a straight line; a bell would fall faster.
        tenfold = np.median(one_in_10000 - one_in_1000)
        bar[0] = one_in_10000.max() + (recipe.margin - 4) * tenfold
        fusions.append(fusion / tenfold)
        bars.append(bar / tenfold)
    return StrangerModel(np.array(fusions, np.float32), np.array(bars, np.float32), usual_network)


def _observe(trials: list[Trial], size: int, fusion: Floats, usual_network: Floats) -> _Door:
    random = np.random.default_rng(0)
    rows, usual = [], []
    for trial in trials:
        households = trial.comparison.in_households(size)
        likeness, hazards = households.likeness(*fusion), households.hazards(usual_network)
        same_person = trial.same_person.reshape(likeness.shape)
        stranger = np.broadcast_to(~same_person.any(axis=-1, keepdims=True), likeness.shape)
        in_tail = likeness > np.quantile(likeness[stranger], 1 - _TAIL)
        kept = stranger & (in_tail | (random.random(likeness.shape) < _SAMPLED))
        shares = np.where(in_tail[kept], 1, 1 / _SAMPLED) / stranger.sum() / len(trials)
        rows.append((likeness[kept], hazards[kept], shares))
        residents = same_person & ~trial.enrolled.reshape(likeness.shape)
        usual.append(np.average(hazards[kept], 0, shares))
        if residents.any():
            usual.append(hazards[residents].mean(axis=0))
    likeness, hazards, shares = (np.concatenate(column) for column in zip(*rows, strict=True))
    return _Door(likeness, hazards, shares, np.mean(usual, axis=0))


def _fit_bar(doors: list[_Door], scale: float) -> Floats:
    """Weights that keep the usual bar low, and the heaviest tail of strangers above it light.

    A door's tail is weighed by the mean of exp(excess / scale), which keeps the problem convex.
    """
    importance = [_CLEAN_DOOR_WEIGHT] + [1] * (len(doors) - 1)
    usual = np.average([door.usual_hazards for door in doors], 0, importance)
    units = np.sqrt(np.mean([(door.hazards**2).mean(axis=0) for door in doors], axis=0)) + 1e-9
    starts = [door.likeness / scale + np.log(door.shares) for door in doors]
    hazards = [(door.hazards / units).astype(float) for door in doors]

    def cost(weights: Floats) -> tuple[float, Floats]:
        excess = [start - part @ weights for start, part in zip(starts, hazards, strict=True)]
        tails = np.array([scipy.special.logsumexp(part) for part in excess])
        pulls = [np.exp(e - t) @ h for e, t, h in zip(excess, tails, hazards, strict=True)]
        worst = scipy.special.logsumexp(2 * tails) / 2
        slope = usual / units - scipy.special.softmax(2 * tails) @ pulls
        return worst + weights @ (usual / units), slope

    least = np.zeros(len(units))
    least[SHARED_FLAWS] = _LEAST_SHARED_FLAW * units[SHARED_FLAWS]
    bounds = [(0, 0)] + [(low, None) for low in least[1:]]
    best = scipy.optimize.minimize(cost, least, jac=True, bounds=bounds)
    bar: Floats = best.x * scale / units
    return bar


def _tail(door: _Door, bar: Floats) -> Floats:
    excess = door.likeness - door.hazards @ bar
    order = np.argsort(-excess)
    return np.interp([1e-3, 1e-4], np.cumsum(door.shares[order]), excess[order])
