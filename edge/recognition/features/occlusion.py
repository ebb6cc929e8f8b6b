"""Telling from a map whether the mouth or the eyes are covered, and what that hides."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from edge.recognition.arrays import Floats

MOUTH, EYES = 0, 1
"""The columns of `chances`."""

_HIDDEN = 0.03  # the weight that is left to a sub-pattern under a cover
_NEVER = -30.0
_SURE = 0.8


@dataclass(frozen=True)
class OcclusionDetector:
    """A logistic regression for each of the two."""

    weights: Floats
    """(map size, 2)."""
    bias: Floats
    hides: Floats
    """(2, sub-patterns): how far each cover spoils each sub-pattern, from 0 to 1."""

    @classmethod
    def blind(cls, map_size: int, blocks: int) -> Self:
        """One that sees every face as uncovered."""
        weights, hides = np.zeros((map_size, 2), np.float32), np.zeros((2, blocks), np.float32)
        return cls(weights, np.full(2, _NEVER, np.float32), hides)

    def chances(self, maps: Floats) -> Floats:
        """(faces, 2)."""
        log_odds = maps.reshape(len(maps), -1) @ self.weights + self.bias
        chances: Floats = (1 + np.tanh(log_odds / 2)) / 2
        return chances

    def is_covered(self, chances: Floats) -> NDArray[np.bool_]:
        """Surely enough to say so. A network that gives only a vector is wrong too often."""
        return chances > (_SURE if self.hides.shape[1] > 1 else 1)

    def visibility(self, chances: Floats) -> Floats:
        """(faces, sub-patterns): 1 where uncovered. Never 0, so some sub-pattern always counts."""
        visible: Floats = _HIDDEN ** (chances @ self.hides)
        return visible
