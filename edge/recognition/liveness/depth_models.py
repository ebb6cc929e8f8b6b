"""When a movement counts as a head's. The limits hold for `parallax`'s relief and YuNet's
landmarks, and were set on the tuning half of `benchmarks.liveness`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from edge.recognition.liveness.movement import Evidence, Movement


class Limit(NamedTuple):
    least: float
    """Nothing else makes up for less than this."""
    enough: float
    """More earns nothing, so that no single measure can carry the rest."""
    weight: float
    most: float = math.inf
    """More is no head, but something that moves in front of a picture."""


@dataclass(frozen=True)
class DepthModel:
    limits: Mapping[str, Limit]
    """By the names in `Evidence`."""
    min_score: float
    turns_only: bool = False

    def accepts(self, movement: Movement) -> bool:
        fits = movement.is_turn or not self.turns_only
        return fits and self.score(movement.evidence) >= self.min_score

    def score(self, evidence: Evidence) -> float:
        """Σ weight × log(measure / enough), which is at most 0."""
        score = 0.0
        for name, limit in self.limits.items():
            measure = getattr(evidence, name)
            if not limit.least <= measure <= limit.most:
                return -math.inf
            score += limit.weight * math.log(min(measure / limit.enough, 1))
        return score


_SHARED_LIMITS = {
    "relief": Limit(least=0.25, enough=0.25, weight=0, most=1.6),
    "beyond_crease": Limit(least=0.45, enough=0.45, weight=0),
    "coverage": Limit(least=0.33, enough=0.33, weight=0),
}

ANY_MOVEMENT = DepthModel(
    limits={
        **_SHARED_LIMITS,
        "nose": Limit(least=0.05, enough=0.6, weight=5, most=2),
        "weakest_half": Limit(least=0.4, enough=0.4, weight=0),
        "balance": Limit(least=0.33, enough=0.33, weight=0),
        "coherence": Limit(least=0.5, enough=0.5, weight=0),
        "agreement": Limit(least=0.5, enough=0.5, weight=0),
        "roundness": Limit(least=0.03, enough=0.3, weight=4),
        "evenness": Limit(least=0.1, enough=0.7, weight=4.5),
        "proportion": Limit(least=0.1, enough=0.5, weight=2.5),
        "signal": Limit(least=0.1, enough=3, weight=6.5),
        "clarity": Limit(least=0.01, enough=0.8, weight=3),
        "seconds": Limit(least=0.1, enough=2, weight=4),
        "relief_steps": Limit(least=1.8, enough=1.8, weight=0),
        "smoothness": Limit(least=1, enough=15, weight=4.5),
        "rigidity": Limit(least=0.5, enough=20, weight=7.5),
    },
    min_score=-22,
)
"""The weights are rounded from a logistic fit."""

WIDE_TURN = DepthModel(
    limits={
        **_SHARED_LIMITS,
        "nose": Limit(least=0.05, enough=0.05, weight=0, most=2),
        "strongest_half": Limit(least=0.25, enough=0.25, weight=0, most=1.6),
        "roundness": Limit(least=0.03, enough=0.3, weight=4),
        "evenness": Limit(least=0.1, enough=0.7, weight=3),
        "proportion": Limit(least=0.1, enough=0.5, weight=6),
        "clarity": Limit(least=0.01, enough=0.8, weight=1.5),
        "coherence": Limit(least=0.4, enough=0.4, weight=0),
        "seconds": Limit(least=0.1, enough=2, weight=3),
        "angle": Limit(least=0.2, enough=0.6, weight=5.5),
        "steps": Limit(least=1.8, enough=4, weight=2.5),
        "relief_steps": Limit(least=1.8, enough=4, weight=2),
        "smoothness": Limit(least=1, enough=15, weight=6.5),
        "rigidity": Limit(least=0.5, enough=20, weight=4),
    },
    min_score=-19.3,
    turns_only=True,
)
"""A wide turn foreshortens the face, but moves the detector's nose further than paper can. Half
of such a face may show no relief."""

MODELS = (ANY_MOVEMENT, WIDE_TURN)
