"""How rarely a stranger would look this much like a resident.

Raw likeness is no guide alone: a poor picture, or a camera and a light that two pictures share,
raises it for everybody. So the likeness that strangers reach is predicted from those hazards,
and the score is what stands above that.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from edge.recognition.arrays import Floats, unit_length
from edge.recognition.detection.quality import Flaws
from edge.recognition.features.features import Features

HOUSEHOLD_SIZES = (1, 2, 3, 5, 10)
"""Each has its own calibration. A household uses the largest that it reaches."""

SHARED_FLAWS = slice(-len(Flaws._fields) - 1, None)
"""Where among the hazards the flaws of both sides are, crowding included."""

_SAME_PICTURE = 1.002  # a cosine just past 1 keeps the logarithm finite


class Templates(NamedTuple):
    """People's mean features, made ready for comparing. One row each."""

    lda: Floats
    network: Floats
    sitting: Floats
    flaws: Floats
    variety: Floats
    """How much a person's photos differ. The mean of varied photos is nearer to everyone."""

    @classmethod
    def of(cls, means: Features) -> Self:
        vectors = means.lda, means.network, means.sitting
        lengths = np.column_stack([np.linalg.norm(part, axis=1) for part in vectors[:2]])
        variety = np.where(lengths > 0, 1 - lengths, 0)
        lda, network, sitting = (unit_length(part) for part in vectors)
        return cls(lda, network, sitting, means.flaws, variety)


class Unlisted(NamedTuple):
    """Residents who are not scored, but who still show how alike a camera makes everyone."""

    people: int = 0
    lda: float = 0
    network: float = 0
    same_sitting: float = 0
    """Each is a sum over them."""


class Comparison(NamedTuple):
    """Cosines, (..., people), and the facts about both sides, (..., people or 1, count)."""

    lda: Floats
    network: Floats
    sitting: Floats
    face_flaws: Floats
    template_flaws: Floats
    variety: Floats
    unlisted: Unlisted = Unlisted()

    @classmethod
    def of(cls, faces: Features, templates: Templates) -> Self:
        return cls(
            faces.lda @ templates.lda.T,
            faces.network @ templates.network.T,
            faces.sitting @ templates.sitting.T,
            faces.flaws[:, None],
            templates.flaws,
            templates.variety,
        )

    def in_households(self, size: int) -> "Comparison":
        """(faces, people) regrouped as (faces, households, size)."""
        lda, network, sitting = (part.reshape(len(part), -1, size) for part in self[:3])
        flaws, variety = (part.reshape(-1, size, part.shape[-1]) for part in self[4:6])
        return Comparison(lda, network, sitting, self.face_flaws[:, None], flaws, variety)

    def likeness(self, lda_weight: float, network_weight: float) -> Floats:
        return lda_weight * closeness(self.lda) + network_weight * closeness(self.network)

    def hazards(self, usual_network: Floats) -> Floats:
        """(..., people, count). None is negative, and none may lower the bar."""
        same_sitting = np.maximum(self.sitting, 0)
        # The other residents are strangers to this one, and probably share the camera.
        rest = self.unlisted
        others_lda = self._mean_of_others(self.lda, rest.lda)
        pairs = [
            np.ones_like(self.lda),
            same_sitting,
            same_sitting**2,
            np.maximum(same_sitting - self._mean_of_others(same_sitting, rest.same_sitting), 0)
            ** 2,
            np.maximum(others_lda, 0),
            np.maximum(others_lda - 0.04, 0),
            np.maximum(self._mean_of_others(self.network, rest.network) - usual_network, 0),
        ]
        shared_flaws = np.minimum(self.face_flaws, self.template_flaws)
        facts = [self.face_flaws, self.template_flaws, self.variety, shared_flaws]
        spread = [np.broadcast_to(fact, (*self.lda.shape, fact.shape[-1])) for fact in facts]
        return np.concatenate([np.stack(pairs, axis=-1), *spread], axis=-1)

    def _mean_of_others(self, cosines: Floats, unlisted: float) -> Floats:
        others: Floats = cosines.sum(axis=-1, keepdims=True) + unlisted - cosines
        return others / max(cosines.shape[-1] + self.unlisted.people - 1, 1)


@dataclass(frozen=True)
class StrangerModel:
    """One row for each of HOUSEHOLD_SIZES."""

    fusion: Floats
    """The weights of the Sp-(2D)²LDA cosine and of the network's."""
    bar: Floats
    """The weights of the hazards, scaled as `fusion` is."""
    usual_network: Floats
    """One number: about the network's cosine between strangers."""

    def scores(self, comparison: Comparison) -> Floats:
        """(..., people). A score of s is reached by at most one stranger in 10 to the s."""
        row = np.searchsorted(HOUSEHOLD_SIZES, comparison.lda.shape[-1], side="right") - 1
        bar: Floats = comparison.hazards(self.usual_network) @ self.bar[row]
        return comparison.likeness(*self.fusion[row]) - bar


def closeness(cosines: Floats) -> Floats:
    """A log scale, on which equal steps make a stranger rarer by equal factors."""
    distances: Floats = np.log(_SAME_PICTURE - cosines)
    return -distances


def threshold(stranger_rate: float, people: int) -> float:
    """The score that holds the rate against a whole household: everyone in it adds a chance."""
    return float(np.log10(max(people, 1) / stranger_rate))
