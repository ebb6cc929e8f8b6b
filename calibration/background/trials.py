"""Imitation doors, at which every face is new to the statistics, and often the camera too."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.background.cameras import CAMERAS
from calibration.background.crowd import Crowd, first_photos
from calibration.background.learn import learn_statistics
from calibration.subpattern import Labels
from edge.recognition.arrays import Floats
from edge.recognition.features.encoder import Features
from edge.recognition.scoring.normalisation import Cohort, Comparison, closeness, measure_terms
from edge.recognition.scoring.templates import Templates

TAIL = 0.001
"""The share of each door's impostor pairs, the most alike, that are all kept."""

_SAMPLED = 0.001  # of the rest
_HOUSEHOLDS = (1, 10, 100)
_PHOTOS_ENROLLED = 4
_MAX_RESIDENTS = 500


class Door(NamedTuple):
    cameras: str
    household: int


class Impostors(NamedTuple):
    """One row for each pair of a face and somebody else's template."""

    closeness: Floats
    terms: Floats
    counts: Floats
    """How many pairs the row stands for."""
    censored_at: Floats
    """The closeness above which that door's pairs were all kept."""

    @classmethod
    def join(cls, parts: list["Impostors"]) -> "Impostors":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def run_trials(crowd: Crowd, grid: tuple[int, int] | None, cohort: Cohort) -> dict[Door, Impostors]:
    """By kind of door, the clean one first.

    Each half of the people visits in turn, and the other half shapes the statistics through half
    of the cameras.
    """
    random = np.random.default_rng(0)
    doors = defaultdict(list)
    for half in (0, 1):
        visitors = crowd.of_photos(np.flatnonzero(crowd.people % 2 == half))
        others = crowd.of_photos(np.flatnonzero(crowd.people % 2 != half))
        known = [0, *range(1 + half, len(CAMERAS), 2)]
        encoder = learn_statistics(others, grid, known).encoder()
        features = Features(*map(np.array, zip(*map(encoder, visitors.by_camera), strict=True)))
        own = _residents(visitors.people, random)[:, None] == visitors.people
        weights = first_photos(own, _PHOTOS_ENROLLED)
        for kind, at_door, at_home in _doors(len(visitors.people), random):
            faces = _through(features, at_door)
            templates = Templates.of(_through(features, at_home), weights)
            for size in (size for size in _HOUSEHOLDS if size <= len(own)):
                comparison = Comparison.of(faces, templates, size)
                pairs = _sample(comparison, own.T, cohort, random)
                doors[Door(kind, size)].append(pairs)
    return {door: Impostors.join(halves) for door, halves in doors.items()}


def _doors(photos: int, random: np.random.Generator) -> Iterator[tuple[str, Labels, Labels]]:
    """Each kind of door, with every photo's camera at the door and at enrolment."""
    names = list(CAMERAS)
    for camera, name in enumerate(names):
        one = np.full(photos, camera)
        yield name, one, one
        if camera:
            yield f"{name}, enrolled by phone", one, 0 * one
    for first in range(0, len(names) - 2, 3):
        changing = random.integers(first, first + 3, photos)
        yield f"changing from {names[first]}", changing, changing


def _through(features: Features, cameras: Labels) -> Features:
    return Features(*(column[cameras, np.arange(len(cameras))] for column in features))


def _residents(people: Labels, random: np.random.Generator) -> Labels:
    """The most photographed, in a number that divides into households."""
    everyone, counts = np.unique(people, return_counts=True)
    largest = max(size for size in _HOUSEHOLDS if size <= len(everyone))
    count = min(len(everyone), _MAX_RESIDENTS) // largest * largest
    return random.permutation(everyone[np.argsort(-counts, kind="stable")][:count])


def _sample(
    comparison: Comparison, own: NDArray[np.bool_], cohort: Cohort, random: np.random.Generator
) -> Impostors:
    """A visitor's own template would raise the cohort, so its household is left out."""
    size, cosines = comparison.household, comparison.cosines
    at_home = own.reshape(len(own), -1, size).any(axis=-1).repeat(size, axis=1)
    impostor = ~(at_home if size < own.shape[1] else own)
    bar = np.quantile(cosines[impostor], 1 - TAIL)
    kept = impostor & ((cosines > bar) | (random.random(own.shape) < _SAMPLED))
    face, template = np.nonzero(kept)
    faces = Features(*(column[face] for column in comparison.faces))
    pairs = comparison._replace(faces=faces).pairs((face[:, None], template[:, None]))
    return Impostors(
        closeness(cosines[kept]),
        np.hstack(measure_terms(pairs, cohort)),
        np.where(cosines[kept] > bar, 1, 1 / _SAMPLED),
        np.full(len(face), closeness(np.asarray(bar))),
    )
