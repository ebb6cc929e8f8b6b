"""Score normalisation: how rarely an impostor would reach a cosine.

Impostors' cosines c have a tail that falls as a power of (1 - c). So

    score = (-log(1 - c) - offset - weight × crowding) / (scale + Σ weight × other term + margin)

is minus the logarithm, to base 10, of the false match rate. The terms name the conditions under
which different people look more alike. The margin is added in quadrature to the last four terms,
which are other signs of the shared camera that it allows for.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from edge.recognition.arrays import Floats
from edge.recognition.detection.quality import Flaws
from edge.recognition.features.encoder import Features
from edge.recognition.features.occlusion import MOUTH
from edge.recognition.scoring.templates import Templates

_SAME_PICTURE = 1.002  # a cosine just past 1 keeps the logarithm finite


class Terms(NamedTuple):
    """The value of each term for pairs of face and template, or each term's weight."""

    crowding: Floats
    """The network tells faces like these two apart less well than most."""
    averaging: Floats
    """The template is the mean of varied pictures."""
    covered: Floats
    """Either side's mouth is covered, so less of the face is compared."""
    shared_cover: Floats
    """Both sides are covered alike."""
    cohort: Floats
    """The face is nearer than usual to the other residents, as at a camera that they share."""
    shared_nuisance: Floats
    """The two share more of their pose and light than the face does with the other residents.
    Only without a network."""
    shared_blur: Floats
    shared_shadow: Floats
    shared_flaws: Floats
    """Both sides are grey, small, dark or turned. These three fade as the household grows, because
    the cohort then shows the same thing."""


_CAMERA_TERMS = len(Terms._fields) - Terms._fields.index("shared_nuisance")


class Comparison(NamedTuple):
    """Each face against some of the templates. The arrays are (faces, listed)."""

    faces: Features
    templates: Templates
    listed: NDArray[np.intp]
    """The template in each place."""
    cosines: Floats
    cohort_sums: Floats
    """The sum of the face's cosines to the rest of that template's household."""
    nuisance_excess: Floats
    """The pair's cosine in the nuisance subspace, less the face's mean to that rest."""
    household: int

    @classmethod
    def of(cls, faces: Features, templates: Templates, household: int | None = None) -> Self:
        """Against all, as one household or as several of that size in a row."""
        cosines = templates.cosines(faces)
        size = household or max(cosines.shape[1], 1)

        def sum_of_others(pairs: Floats) -> Floats:
            grouped = pairs.reshape(len(pairs), -1, size)
            return np.reshape(grouped.sum(axis=-1, keepdims=True) - grouped, pairs.shape)

        nuisance = np.maximum(faces.nuisance @ templates.nuisance.T, 0)
        excess = nuisance - sum_of_others(nuisance) / size
        listed = np.broadcast_to(np.arange(cosines.shape[1]), cosines.shape)
        return cls(faces, templates, listed, cosines, sum_of_others(cosines), excess, size)

    def nearest(self, count: int) -> "Comparison":
        if self.cosines.shape[1] <= count:
            return self
        places = np.argpartition(self.cosines, -count)[:, -count:]
        return self.pairs((np.arange(len(places))[:, None], places))

    def pairs(self, index: Any) -> "Comparison":
        """With each array indexed so. The caller sees to it that `faces` still fits the rows."""
        return self._replace(**{name: getattr(self, name)[index] for name in self._fields[2:-1]})


@dataclass(frozen=True)
class Cohort:
    """The other residents are impostors to this one, and were probably seen by the same camera."""

    usual: float
    """The mean cosine between people who share nothing."""
    prior: float
    """It takes this many other residents before their mean cosine is half believed."""


@dataclass(frozen=True)
class ImpostorModel:
    cohort: Cohort
    offset: float
    scale: float
    weights: Terms
    """None is negative."""
    margin: float
    """For look-alikes, and a shared camera that the terms miss. It weighs most at a small door."""

    def scores(self, comparison: Comparison) -> Floats:
        """(faces, listed). A score of s is reached by at most one impostor in 10 to the s."""
        terms = measure_terms(comparison, self.cohort)
        return self.normalised(closeness(comparison.cosines), terms, comparison.household)

    def normalised(self, closeness: Floats, terms: Terms, household: int) -> Floats:
        crowding, *parts = (weight * term for weight, term in zip(self.weights, terms, strict=True))
        camera = np.hypot(sum(parts[-_CAMERA_TERMS:]), self.margin / (household + 1) ** 0.5)
        scale = self.scale + sum(parts[:-_CAMERA_TERMS]) + camera
        scores: Floats = (closeness - self.offset - crowding) / scale
        return scores


def measure_terms(comparison: Comparison, cohort: Cohort) -> Terms:
    faces, templates, listed = comparison[:3]
    others = comparison.household - 1
    excess = (comparison.cohort_sums - others * cohort.usual) / (others + cohort.prior)
    unknown = cohort.prior / (others + cohort.prior)
    shared = Flaws(*np.moveaxis(np.minimum(faces.flaws[:, None], templates.flaws[listed]), -1, 0))
    covers = faces.occlusion[:, None], templates.occlusion[listed]
    return Terms(
        crowding=np.minimum(faces.crowding[:, None], templates.crowding[listed]),
        cohort=np.maximum(excess, 0),
        shared_nuisance=np.maximum(comparison.nuisance_excess, 0) ** 2,
        shared_blur=np.asarray(unknown * shared.blur),
        shared_shadow=np.asarray(unknown * shared.shadow),
        shared_flaws=np.asarray(unknown * (shared.grey + shared.small + shared.dark + shared.turn)),
        covered=np.maximum(*covers)[..., MOUTH],
        shared_cover=np.maximum(np.minimum(*covers).max(axis=-1), shared.doubt),
        averaging=templates.averaging[listed],
    )


def closeness(cosines: Floats) -> Floats:
    """A log scale, on which equal steps make an impostor rarer by equal factors."""
    distances: Floats = np.log(_SAME_PICTURE - cosines)
    return -distances


def threshold(stranger_rate: float, people: int) -> float:
    """The score that holds the rate against a whole household: everyone in it adds a chance."""
    return float(np.log10(max(people, 1) / stranger_rate))
