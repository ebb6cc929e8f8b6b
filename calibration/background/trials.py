"""Imitation doors, at which every face is new to the statistics, and often the camera too."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.background.learn import Crowd, learn_statistics
from calibration.subpattern import Labels
from edge.recognition.features.features import Features
from edge.recognition.scoring.strangers import HOUSEHOLD_SIZES, Comparison, Templates

_PHOTOS_ENROLLED = 4
_MAX_RESIDENTS = 510


class Trial(NamedTuple):
    """Every photo against every template."""

    comparison: Comparison
    same_person: NDArray[np.bool_]
    enrolled: NDArray[np.bool_]


def run_trials(
    crowd: Crowd, camera_names: list[str], grid: tuple[int, int]
) -> dict[str, list[Trial]]:
    """By kind of door, the clean one first. Each half of the people takes a turn as visitors."""
    random = np.random.default_rng(0)
    everything = list(range(len(camera_names)))
    trials = defaultdict(list)
    for half in (0, 1):
        visitors = crowd.subset(everything, np.flatnonzero(crowd.people % 2 == half))
        others = np.flatnonzero(crowd.people % 2 != half)
        for known in (everything, everything[::2], [0, *everything[1::2]]):
            encoder = learn_statistics(crowd.subset(known, others), grid).encoder()
            seen = [encoder(samples) for samples in visitors.by_camera]
            features = Features(*map(np.array, zip(*seen, strict=True)))
            residents, enrolled = _enrol(visitors.people, random)
            weights = enrolled.T / enrolled.sum(axis=0, dtype=np.float32)[:, None]
            same_person = visitors.people[:, None] == residents
            for kind, at_door, at_home in _doors(camera_names, known, visitors.people, random):
                templates = Templates.of(_through(features, at_home).mean(weights))
                comparison = Comparison.of(_through(features, at_door), templates)
                trials[kind].append(Trial(comparison, same_person, enrolled))
    return trials


def _doors(
    names: list[str], known: list[int], people: Labels, random: np.random.Generator
) -> Iterator[tuple[str, Labels, Labels]]:
    """Each kind of door, with every photo's camera at the door and at enrolment."""
    unknown = [camera for camera in range(len(names)) if camera not in known]
    cameras, label = (unknown, "unknown") if unknown else (known, "known")
    for camera in cameras:
        one = np.full_like(people, camera)
        yield f"{names[camera]}, {label}", one, one
        if camera and not unknown:
            yield f"{names[camera]}, enrolled by phone", one, 0 * one
            yield f"{names[camera]}, half enrolled by phone", one, one * (people // 2 % 2)
    for first in range(0, len(cameras) - 2, 2 if unknown else 4):
        changing = random.choice(cameras[first : first + 3], len(people))
        yield f"changing from {names[cameras[first]]}, {label}", changing, changing


def _through(features: Features, cameras: Labels) -> Features:
    return Features(*(column[cameras, np.arange(len(cameras))] for column in features))


def _enrol(people: Labels, random: np.random.Generator) -> tuple[Labels, NDArray[np.bool_]]:
    """Residents, in a number that divides into households, and which photos each gave."""
    everyone, counts = np.unique(people, return_counts=True)
    most_photographed = everyone[np.argsort(-counts, kind="stable")]
    count = min(len(everyone) - len(everyone) % np.lcm.reduce(HOUSEHOLD_SIZES), _MAX_RESIDENTS)
    residents = random.permutation(most_photographed[:count])
    enrolled = np.zeros((len(people), len(residents)), bool)
    for column, person in enumerate(residents):
        photos = random.permutation(np.flatnonzero(people == person))
        enrolled[photos[: np.clip(len(photos) - 1, 3, _PHOTOS_ENROLLED)], column] = True
    return residents, enrolled
