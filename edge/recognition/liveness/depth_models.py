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
    min_turn: float | None = None
    """Radians. With this, the model is for sideways turns only."""

    def accepts(self, movement: Movement) -> bool:
        fits = self.min_turn is None or (movement.is_turn and movement.angle >= self.min_turn)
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


ANY_MOVEMENT = DepthModel(
    limits={
        "relief": Limit(least=0.25, enough=0.75, weight=2, most=1.6),
        "nose": Limit(least=0.05, enough=0.5, weight=3, most=1.5),
        "roundness": Limit(least=0.03, enough=0.3, weight=2),
        "clarity": Limit(least=0.01, enough=0.7, weight=4.5),
        "coherence": Limit(least=0.4, enough=0.4, weight=0),
        "views": Limit(least=4, enough=25, weight=3.5),
        "relief_steps": Limit(least=1.5, enough=4, weight=1.5),
        "smoothness": Limit(least=1, enough=15, weight=7),
        "rigidity": Limit(least=0.5, enough=20, weight=4),
    },
    min_score=-13.1,
)
"""The weights are rounded from a logistic fit. The best tuning attack scores -13.2."""

QUICK_TURN = DepthModel(
    limits={
        "relief": Limit(least=0.3, enough=0.8, weight=2, most=1.6),
        "nose": Limit(least=0.2, enough=0.9, weight=3, most=2),
        "clarity": Limit(least=0.01, enough=0.7, weight=4),
        "coherence": Limit(least=0.6, enough=0.95, weight=3),
        "steps": Limit(least=2, enough=2, weight=0),
        "relief_steps": Limit(least=1.8, enough=3.5, weight=2),
        "smoothness": Limit(least=1, enough=20, weight=3),
    },
    min_score=-3,
    min_turn=0.22,
)
"""A wide turn, as after a prompt, has few views and foreshortens the face, so the nose must stand
out all the more. The best tuning attack scores -4.3."""

MODELS = (ANY_MOVEMENT, QUICK_TURN)
