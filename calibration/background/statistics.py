"""The aggregates that a household is fitted against. They hold no face and no template."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from calibration.subpattern import Labels, Scatter, measure_scatter, solve
from edge.recognition.arrays import Floats
from edge.recognition.bundle.arrays import from_arrays, to_arrays
from edge.recognition.features.features import Encoder, Sittings
from edge.recognition.scoring.strangers import StrangerModel

SHIPPED = Path(__file__).with_name("background.npz")

GRID = (4, 2)
KEPT_SHARES = (0.64, 0.8)
"""Of each block's rows and columns: 16×32 by default."""
SHRINKAGE = 0.4
# The background counts as this many people, and as this many repeat photos.
_PRIOR_PEOPLE = 40
_PRIOR_REPEATS = 150


@dataclass(frozen=True)
class FaceStatistics:
    sittings: Sittings
    scatter: Scatter
    whitening: Floats
    crowding: Floats
    stranger_cosine: Floats

    def encoder(self) -> Encoder:
        left, right = KEPT_SHARES
        rows, columns = self.scatter.left_within.shape[-1], self.scatter.right_within.shape[-1]
        projection = solve(self.scatter, (round(left * rows), round(right * columns)), SHRINKAGE)
        return Encoder(
            self.sittings, projection, self.whitening, self.crowding, self.stranger_cosine
        )

    def adapted_to(self, groups: Iterable[tuple[Floats, Labels]]) -> Self:
        """Move the scatter towards a household's own, as far as its size warrants.

        One person has no between-class scatter, and one photo each no within-class scatter.
        A large household comes in groups of whole people, whose scatters are pooled.
        """
        down, across = self.scatter.left_within.shape[:2]
        own: Scatter | None = None
        others, repeats, between_freedom = -1, 0, 0.0
        for maps, labels in groups:
            scatter = measure_scatter(self.sittings.split(maps)[0], labels, (down, across))
            people = len(np.unique(labels))
            between, within = len(labels) * (1 - 1 / people), len(labels) - people
            others, repeats = others + people, repeats + within
            between_freedom += between
            shares = between / max(between_freedom, 1), within / max(repeats, 1)
            own = own.blend(scatter, *shares) if own else scatter
        scatter = self.scatter.blend(
            own or self.scatter,
            between=others / (others + _PRIOR_PEOPLE),
            within=repeats / (repeats + _PRIOR_REPEATS),
        )
        return replace(self, scatter=scatter)

    @classmethod
    def without_network(cls, sittings: Sittings, scatter: Scatter) -> Self:
        empty, zeros = np.zeros((0, 0), np.float32), np.zeros(2, np.float32)
        return cls(sittings, scatter, empty, zeros[:1], zeros)


@dataclass(frozen=True)
class Background:
    faces: FaceStatistics
    strangers: StrangerModel
    resident_scores: Floats
    """What residents score with a photo from another day: for each of HOUSEHOLD_SIZES and each of
    PHOTO_COUNTS, the 101 percentiles. Empty if nobody in the crowd had photos enough."""


@dataclass(frozen=True)
class Shipped:
    """The default front end and grid, with and without the default network."""

    fused: Background
    alone_strangers: StrangerModel
    alone_resident_scores: Floats

    @property
    def alone(self) -> Background:
        faces = FaceStatistics.without_network(self.fused.faces.sittings, self.fused.faces.scatter)
        return Background(faces, self.alone_strangers, self.alone_resident_scores)

    @classmethod
    def load(cls) -> Self:
        with np.load(SHIPPED) as stored:
            return from_arrays(cls, {name: stored[name].astype(np.float32) for name in stored})

    def save(self, path: Path) -> None:
        arrays = to_arrays(self)
        largest = "fused.faces.sittings.directions"  # half precision is ample for it
        arrays[largest] = arrays[largest].astype(np.float16)
        np.savez_compressed(path, **arrays)  # type: ignore[arg-type]
