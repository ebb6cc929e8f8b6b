"""Error rates, with intervals that allow for the same people coming again and again.

The interval is Korn and Graubard's: Clopper-Pearson, on as many independent trials as would give
the variance that is seen between people.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from calibration.evaluation.trials import Attempt, Trial

_TAIL = 0.025


class Rate(NamedTuple):
    errors: int
    visits: int
    people: int
    low: float
    high: float
    """Of the 95% interval."""

    @property
    def share(self) -> float:
        return self.errors / self.visits


def is_error(attempt: Attempt) -> bool:
    """A resident who is let in under another's name was not recognised, and counts as refused."""
    return attempt.verdict.person != (attempt.visitor if attempt.is_resident else None)


def attempts_of(trials: Sequence[Trial], *, residents: bool) -> list[Attempt]:
    return [one for trial in trials for one in trial.attempts if one.is_resident == residents]


def refusal_rate(trials: Sequence[Trial]) -> Rate:
    attempts = attempts_of(trials, residents=True)
    visits = Counter(one.visitor for one in attempts)
    errors = Counter(one.visitor for one in attempts if is_error(one))
    variance = _variance(errors, visits)
    # Where everyone fared alike, nothing shows how much people differ: each counts once.
    most = len({one.path for one in attempts}) if variance else len(visits)
    return _rate(errors, visits, variance, most)


def stranger_rate(trials: Sequence[Trial]) -> Rate:
    """Both sides repeat: a stranger may resemble many, and a resident may attract many."""
    attempts = attempts_of(trials, residents=False)
    visits = Counter(one.visitor for one in attempts)
    admitted = [one for one in attempts if is_error(one)]
    errors = Counter(one.visitor for one in admitted)
    faced: Counter[str] = Counter()
    for trial in trials:
        faced.update(dict.fromkeys(trial.draw, sum(not one.is_resident for one in trial.attempts)))
    household = len(trials[0].draw)
    taken_for = Counter(str(one.verdict.person) for one in admitted)
    variance = _variance(errors, visits) + _variance(taken_for, faced) * household**2
    # A visit tests one pair of faces for each resident, and a pair is news only once.
    return _rate(errors, visits, variance, distinct_pairs(trials) / household)


def distinct_pairs(trials: Sequence[Trial]) -> int:
    """Of people who met as stranger and resident, either way round."""
    everyone = {*trials[0].draw, *(one.visitor for one in trials[0].attempts)}
    number = {name: index for index, name in enumerate(everyone)}
    met = np.zeros((len(number), len(number)), bool)
    for trial in trials:
        lives_here = np.isin(np.arange(len(number)), [number[name] for name in trial.draw])
        met |= lives_here[:, None] != lives_here
    return int(met.sum()) // 2


def pairs_to_confirm(rate: float, household: int) -> int:
    """How many distinct pairs, with nobody admitted, bring the upper bound down to `rate`."""
    return int(np.ceil(household * np.log(_TAIL) / np.log1p(-rate)))


def _variance(errors: Counter[str], visits: Counter[str]) -> float:
    """Of errors ÷ visits, with each person as one cluster."""
    wrong, total = errors.total(), visits.total()
    spread = sum((errors[name] * total - wrong * count) ** 2 for name, count in visits.items())
    return spread / total**4 * len(visits) / max(len(visits) - 1, 1)


def _rate(errors: Counter[str], visits: Counter[str], variance: float, most: float) -> Rate:
    share = errors.total() / visits.total()
    trials = min(most, share * (1 - share) / variance) if variance and share < 1 else most
    wrong = share * trials
    low = betaincinv(wrong, trials - wrong + 1, _TAIL) if share > 0 else 0
    high = betaincinv(wrong + 1, trials - wrong, 1 - _TAIL) if share < 1 else 1
    return Rate(errors.total(), visits.total(), len(visits), float(low), float(high))
