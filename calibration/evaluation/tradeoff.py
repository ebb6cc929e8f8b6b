"""What other thresholds would have made of the same scores."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from calibration.evaluation.rates import attempts_of
from calibration.evaluation.trials import Attempt, Trial
from edge.recognition.arrays import Floats


class Scores(NamedTuple):
    """One for each visit: -inf where no threshold would open the door for it."""

    residents: Floats
    """Also -inf where another resident scored higher."""
    strangers: Floats

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Self:
        sides = (attempts_of(trials, residents=side) for side in (True, False))
        return cls(*(np.array([_score(one) for one in side]) for side in sides))

    def refused(self, bars: Floats) -> Floats:
        return _share_below(self.residents, bars)

    def admitted(self, bars: Floats) -> Floats:
        return 1 - _share_below(self.strangers, bars)

    def refused_at(self, stranger_rate: float) -> float:
        """At the lowest threshold that holds this rate on these very strangers."""
        first_kept_out = np.sort(self.strangers)[::-1][int(stranger_rate * len(self.strangers))]
        return float((self.residents <= first_kept_out).mean())


def _share_below(scores: Floats, bars: Floats) -> Floats:
    return np.asarray(np.searchsorted(np.sort(scores), bars) / len(scores))


def _score(attempt: Attempt) -> float:
    verdict = attempt.verdict
    misnamed = attempt.is_resident and verdict.nearest != attempt.visitor
    counts = attempt.is_judged and not misnamed
    return verdict.score if counts and verdict.score is not None else -np.inf
