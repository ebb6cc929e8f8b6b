"""The aggregates that a household is fitted against. They hold no face and no template."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from calibration.subpattern import Labels, Scatter, measure_scatter, solve
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.bundle.arrays import from_arrays, to_arrays
from edge.recognition.features.encoder import Crowding, Encoder, NuisanceSubspace
from edge.recognition.features.occlusion import OcclusionDetector
from edge.recognition.features.projection import Projection
from edge.recognition.scoring.normalisation import ImpostorModel

SHIPPED = Path(__file__).parent
"""It holds a file for each of the verifiers "intel", "dlib" and "none"."""

HOUSEHOLD_SIZES = (1, 10, 100)
PHOTO_COUNTS = (1, 2, 4)

GRID = (4, 2)
KEPT_SHARES = (0.64, 0.8)
"""Of each block's rows and columns: 16×32 for the Gabor map."""
SHRINKAGE = 0.4
_NETWORK_SHRINKAGE = 0.8
_USUAL_CROWDING = 1.2  # deviations of the cosine between different people
# The background counts as this many people, and as this many repeat photos.
_PRIOR_PEOPLE = 40
_PRIOR_REPEATS = 150


@dataclass(frozen=True)
class Blocks:
    """How a map is divided into sub-patterns."""

    grid: Labels
    """Down and across."""
    pooling: Floats
    """A network's Z, (sub-patterns, positions). Empty for a classic map, which is cut by `grid`."""
    weights: Floats
    """What each counts for on an uncovered face."""

    def scatter(self, maps: Floats, labels: Labels) -> Scatter:
        if self.pooling.size:  # as a map with one row for each sub-pattern
            maps = (self.pooling @ maps.reshape(len(maps), -1, maps.shape[-1]))[:, :, None]
        down, across = self.grid.tolist()
        return measure_scatter(maps, labels, (down, across))

    def projection(self, scatter: Scatter) -> Projection:
        left, right = KEPT_SHARES
        rows, columns = scatter.left_within.shape[-1], scatter.right_within.shape[-1]
        kept = round(left * rows), round(right * columns)
        if not self.pooling.size:
            return solve(scatter, kept, SHRINKAGE)
        solved = solve(scatter, kept, _NETWORK_SHRINKAGE)
        return Projection(self.pooling[:, None, :, None], solved.right, overlapping=True)


@dataclass(frozen=True)
class FaceStatistics:
    blocks: Blocks
    nuisance: NuisanceSubspace
    scatter: Scatter
    occlusion: OcclusionDetector
    clusters: Floats
    """Mean unit embeddings of groups of similar people. Empty without a network."""
    impostor_mean: float = 0
    impostor_deviation: float = 0

    def encoder(self) -> Encoder:
        projection = self.blocks.projection(self.scatter)
        return Encoder(
            projection.overlapping,
            self.nuisance,
            projection,
            self.blocks.weights,
            self.occlusion,
            self._crowding(projection),
            self.impostor_mean,
            self.impostor_deviation,
        )

    def _crowding(self, projection: Projection) -> Crowding:
        length = len(self.blocks.weights) * projection.left.shape[-1] * projection.right.shape[-1]
        centres = np.zeros((length, len(self.clusters)), np.float32)
        if len(self.clusters):  # the whole face is the first sub-pattern
            directions = unit_length(self.clusters @ projection.right[0, 0]).T
            centres[: len(directions)] = directions * np.linalg.norm(self.clusters, axis=1)
        return Crowding(centres, self.impostor_mean + _USUAL_CROWDING * self.impostor_deviation)

    def adapted_to(self, groups: Iterable[tuple[Floats, Labels]]) -> Self:
        """Move the scatter towards a household's own, as far as its size warrants.

        One person has no between-class scatter, and one photo each no within-class scatter.
        A large household comes in groups of whole people, whose scatters are pooled.
        """
        own: Scatter | None = None
        others, repeats, between_freedom = -1, 0, 0.0
        for maps, labels in groups:
            scatter = self.blocks.scatter(self.nuisance.split(maps)[0], labels)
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


@dataclass(frozen=True)
class Background:
    faces: FaceStatistics
    impostors: ImpostorModel
    resident_scores: Floats
    """What residents score with a photo from another day: for each of HOUSEHOLD_SIZES and each of
    PHOTO_COUNTS, the 101 percentiles. Empty if nobody in the crowd had photos enough."""
    provenance: str
    """JSON: what these statistics were made from, and how far the impostor model was measured."""

    @classmethod
    def load(cls, verifier: str) -> Self:
        with np.load(SHIPPED / f"{verifier}.npz") as stored:
            arrays = dict(stored)
        widened = {k: v.astype(np.float32) for k, v in arrays.items() if v.dtype == np.float16}
        return from_arrays(cls, arrays | widened)

    def save(self, path: Path) -> None:
        arrays = to_arrays(self)
        largest = "faces.nuisance.directions"  # half precision is ample for it
        arrays[largest] = arrays[largest].astype(np.float16)
        np.savez_compressed(path, **arrays)  # type: ignore[arg-type]
