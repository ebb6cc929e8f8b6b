"""From samples to the features that are compared, and from those to a person's template."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from edge.recognition.arrays import Floats, unit_length
from edge.recognition.detection.quality import Flaws
from edge.recognition.features.projection import Projection
from edge.recognition.features.sample import Samples


class Features(NamedTuple):
    """One row per face, or per person: a template is the mean of a person's rows."""

    lda: Floats
    network: Floats
    sitting: Floats
    """The pose, light and camera, which the other two try to leave out."""
    flaws: Floats

    @property
    def signatures(self) -> Floats:
        """The better of the two descriptions, for uses that need only one."""
        return self.network if self.network.size else self.lda

    def mean(self, weights: Floats) -> Self:
        """`weights` is (templates, rows), and each of its rows sums to 1."""
        return type(self)(*((weights @ column).astype(np.float32) for column in self))


@dataclass(frozen=True)
class Sittings:
    """The main ways in which pictures of one person differ."""

    mean: Floats
    """The mean map."""
    directions: Floats
    """(map size, count), orthonormal."""

    def split(self, maps: Floats) -> tuple[Floats, Floats]:
        """The maps with those directions taken out, and how far they lay along each."""
        centred = (maps - self.mean).reshape(len(maps), -1)
        along = centred @ self.directions
        return (centred - along @ self.directions.T).reshape(maps.shape), along


@dataclass(frozen=True)
class Encoder:
    sittings: Sittings
    projection: Projection
    whitening: Floats
    """Damps what cameras do to the network's embedding. Empty when that is not in use."""
    crowding: Floats
    """Weights, then an offset: how poorly the network tells faces like this one apart.

    It is weaker on some kinds of face, whose owners would otherwise bear more of the risk.
    """
    stranger_cosine: Floats
    """The mean and the standard deviation of the network's cosine between strangers."""

    def blank(self) -> Features:
        """One row of the right shapes, for no face in particular."""
        embedding, flaws = np.zeros((1, len(self.whitening))), np.zeros((1, len(Flaws._fields)))
        return self(Samples(self.sittings.mean[None], embedding, flaws))

    def __call__(self, samples: Samples) -> Features:
        cleaned, sitting = self.sittings.split(samples.maps)
        network = unit_length(samples.embeddings @ self.whitening)
        crowded = np.maximum(network @ self.crowding[:-1] + self.crowding[-1], 0)
        return Features(
            unit_length(self.projection(cleaned)),
            network,
            unit_length(sitting),
            np.column_stack([samples.flaws, crowded]),
        )
