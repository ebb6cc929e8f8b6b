"""The shipped aggregates. They hold no face and no template."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from calibration.subpattern import Labels, Scatter, measure_scatter, solve
from edge.arrays import Floats
from edge.bundle.arrays import from_arrays, to_arrays
from edge.match.features import Encoder, Sittings
from edge.match.strangers import StrangerModel

SHIPPED = Path(__file__).with_name("background.npz")

GRID = (4, 2)
DIMENSIONS = (16, 32)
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

    def encoder(self) -> Encoder:
        projection = solve(self.scatter, DIMENSIONS, SHRINKAGE)
        return Encoder(self.sittings, projection, self.whitening, self.crowding)

    def adapted_to(self, maps: Floats, labels: Labels) -> Self:
        """Move the scatter towards a household's own, as far as its size warrants.

        One person has no between-class scatter, and one photo each no within-class scatter.
        """
        people = len(np.unique(labels))
        others, repeats = people - 1, len(labels) - people
        scatter = self.scatter.blend(
            measure_scatter(self.sittings.split(maps)[0], labels, GRID),
            between=others / (others + _PRIOR_PEOPLE),
            within=repeats / (repeats + _PRIOR_REPEATS),
        )
        return replace(self, scatter=scatter)


@dataclass(frozen=True)
class Background:
    faces: FaceStatistics
    fused: StrangerModel
    lda_alone: StrangerModel

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        with np.load(path) as stored:
            return from_arrays(cls, {name: stored[name].astype(np.float32) for name in stored})

    def faces_for(self, *, with_network: bool) -> FaceStatistics:
        if with_network:
            return self.faces
        nothing = np.zeros((0, 0), np.float32)
        return replace(self.faces, whitening=nothing, crowding=np.zeros(1, np.float32))

    def save(self, path: Path) -> None:
        arrays = to_arrays(self)
        # The one large array: half precision is ample for it.
        arrays["faces.sittings.directions"] = self.faces.sittings.directions.astype(np.float16)
        np.savez_compressed(path, **arrays)  # type: ignore[arg-type]
