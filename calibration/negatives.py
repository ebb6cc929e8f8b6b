"""The owner's own strangers, from `--strangers DIR`."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from calibration import console
from calibration.background.cameras import CAMERAS, Camera
from calibration.background.crowd import Crowd, photograph
from calibration.photos.album import LOOSE, read_album
from calibration.subpattern import Labels
from calibration.wording import one_in
from edge.recognition.arrays import unit_length
from edge.recognition.detection.detect import Detector
from edge.recognition.features.sample import Sampler, Samples
from edge.recognition.scoring.normalisation import closeness
from edge.system.errors import FacelatchError

MAX_PHOTOS = 10_000
MAX_PHOTOS_EACH = 10
_PHOTOS_TO_LEARN = 2500
_SAME_PERSON = 7  # standard deviations above the likeness of strangers


@dataclass(frozen=True)
class Negatives:
    crowd: Crowd
    paths: list[Path]

    def through_cameras(self, detector: Detector, sample: Sampler) -> Crowd:
        """Enough of them to learn from."""
        albums = defaultdict(list)
        for person, path in zip(self.crowd.people, self.paths, strict=True):
            albums[person].append(path)
        ends = itertools.accumulate(map(len, albums.values()))
        some = [a for a, end in zip(albums.values(), ends, strict=True) if end <= _PHOTOS_TO_LEARN]
        shots = photograph(some, detector, CAMERAS.values(), sample)
        if 2 * len(set(shots.people)) < len(some):
            raise FacelatchError(
                "most of the strangers' photos are too poor to learn from. Use sharper and "
                "brighter ones."
            )
        people = np.unique(shots.people, return_inverse=True)[1]
        return Crowd([Samples.join(samples) for samples in shots.by_camera], people)


@dataclass(frozen=True)
class Demand:
    """What a folder of strangers has to show."""

    stranger_rate: float
    residents: int
    least_people: int

    def check(self, folder: Path, photos_each: Iterable[int]) -> None:
        """To see a rate takes three times its inverse in pairs. Further photos of one person are
        less news than further people, so n of them count as √n."""
        counts = list(photos_each)
        worth = int(sum(map(math.sqrt, counts)))
        needed = max(
            math.ceil(math.sqrt(6 * self.residents / self.stranger_rate)), self.least_people
        )
        if worth < needed or len(counts) < self.least_people:
            raise FacelatchError(
                f"{folder} is too small for a stranger rate of {one_in(self.stranger_rate)} "
                f"against a household of {self.residents}: that takes photos of {needed:,} people, "
                f"and it holds {sum(counts):,} of {len(counts):,}. Add people, or ask for less."
            )


def read_negatives(folder: Path, demand: Demand, detector: Detector, sample: Sampler) -> Negatives:
    """A folder in it is one stranger, and so is a loose photo."""
    album = read_album(folder)
    named = [paths[:MAX_PHOTOS_EACH] for paths in album.files.values() if paths]
    albums = named + [[path] for path, reason in album.left_out.items() if reason == LOOSE]
    if sum(map(len, albums)) > MAX_PHOTOS:
        raise FacelatchError(f"{folder} is past the limit of {MAX_PHOTOS:,} photos. Use a part.")
    demand.check(folder, map(len, albums))
    shots = photograph(albums, detector, [Camera()], sample)
    console.list_left_out(shots.left_out)
    demand.check(folder, np.unique(shots.people, return_counts=True)[1])
    by_camera = [Samples.join(samples) for samples in shots.by_camera]
    people = _join_repeats(
        by_camera[0], shots.people, shots.people >= len(named), pooled=sample.has_network
    )
    demand.check(folder, np.bincount(people))
    return Negatives(Crowd(by_camera, people), shots.paths)


def _join_repeats(
    samples: Samples, people: Labels, loose: NDArray[np.bool_], *, pooled: bool
) -> Labels:
    """Loose photos may show one person twice, which would pass for a stranger getting in.

    A network's map is `pooled` into its embedding.
    """
    maps = samples.maps.sum(axis=(1, 2)) if pooled else samples.maps.reshape(len(people), -1)
    vectors = unit_length(maps - maps.mean(axis=0))
    same = people[:, None] == people
    if loose.any():
        likeness = closeness(vectors @ vectors.T)
        low, middle = np.percentile(likeness[::7], (16, 50))
        same |= (likeness > middle + _SAME_PERSON * (middle - low)) & loose
    joined: Labels = connected_components(same, directed=False)[1]
    return joined
