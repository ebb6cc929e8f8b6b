"""From samples to the features that are compared."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.detection.quality import Flaws
from edge.recognition.features.occlusion import OcclusionDetector
from edge.recognition.features.projection import Projection
from edge.recognition.features.sample import Samples


class Features(NamedTuple):
    """One row per face."""

    blocks: Floats
    """(faces, sub-patterns, length): ZᵀAX of each sub-pattern, at unit length."""
    visibility: Floats
    """(faces, sub-patterns): the weight of each, which falls when that part is covered."""
    signatures: Floats
    """One unit vector for the whole face, to tell whether two pictures show one person."""
    nuisance: Floats
    """Where the face lies in the nuisance subspace, at unit length."""
    flaws: Floats
    occlusion: Floats
    """(faces, 2): the chances that the mouth and that the eyes are covered."""
    crowding: Floats


@dataclass(frozen=True)
class NuisanceSubspace:
    """The main ways in which pictures of one person differ: pose, light and camera."""

    mean: Floats
    """The mean map."""
    directions: Floats
    """(map size, count), orthonormal. A network needs none: it has learnt to ignore them."""

    def split(self, maps: Floats) -> tuple[Floats, Floats]:
        """The centred maps with those directions taken out, and how far they lay along each."""
        centred = (maps - self.mean).reshape(len(maps), -1)
        along = centred @ self.directions
        return (centred - along @ self.directions.T).reshape(maps.shape), along


@dataclass(frozen=True)
class Crowding:
    """How deep a face lies in a cluster of faces that the network tells apart less well.

    Without it, people with such faces would bear more of the risk than others.
    """

    centres: Floats
    """(signature length, clusters). A signature's product with one is its mean cosine to them."""
    usual: float

    def __call__(self, signatures: Floats) -> Floats:
        excess: Floats = np.max(signatures @ self.centres - self.usual, axis=-1, initial=0)
        return excess


@dataclass(frozen=True)
class Encoder:
    has_network: bool
    nuisance: NuisanceSubspace
    projection: Projection
    block_weights: Floats
    """(sub-patterns,): the visibility of each on an uncovered face."""
    occlusion: OcclusionDetector
    crowding: Crowding
    impostor_mean: float
    impostor_deviation: float
    """Both are of the cosine between the signatures of different people."""

    def blank(self) -> Features:
        """One row of the right shapes, for no face in particular."""
        return self(Samples(self.nuisance.mean[None], np.zeros((1, len(Flaws._fields)))))

    def flaw_of(self, faces: Features, row: int) -> Reason | None:
        """What is wrong with a picture that is still good enough to judge."""
        if self.occlusion.is_covered(faces.occlusion[row]).any():
            return Reason.COVERED
        return Flaws(*faces.flaws[row]).poor

    def __call__(self, samples: Samples) -> Features:
        cleaned, along = self.nuisance.split(samples.maps)
        count = len(cleaned)
        blocks = unit_length(self.projection(cleaned).reshape(count, len(self.block_weights), -1))
        signatures = unit_length((blocks * self.block_weights[:, None]).reshape(count, -1))
        occlusion = self.occlusion.chances(samples.maps)
        return Features(
            blocks,
            self.block_weights * self.occlusion.visibility(occlusion),
            signatures,
            unit_length(along),
            samples.flaws,
            occlusion,
            self.crowding(signatures),
        )
