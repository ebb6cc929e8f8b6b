"""What is kept of each enrolled person."""

import math
from typing import NamedTuple, Self

import numpy as np

from edge.recognition.arrays import Floats, unit_length
from edge.recognition.features.encoder import Features


class Templates(NamedTuple):
    """One row per person. The fields are the means of those of `Features`, unless described."""

    blocks: Floats
    """(people, sub-patterns × length), with each sub-pattern scaled to its visibility."""
    visibility: Floats
    """The best that any of the person's pictures gave."""
    nuisance: Floats
    flaws: Floats
    occlusion: Floats
    crowding: Floats
    averaging: Floats
    """How much the pictures differed. The mean of varied pictures is nearer to everyone."""

    @classmethod
    def of(cls, faces: Features, weights: Floats) -> Self:
        """`weights` is (people, faces), and each of its rows sums to 1."""
        seen = faces.visibility
        sums = weights @ (faces.blocks * seen[..., None]).reshape(len(seen), -1)
        means = sums.reshape(len(weights), seen.shape[1], -1) / (weights @ seen)[..., None]
        visibility = np.array([seen[own > 0].max(axis=0) for own in weights])
        lengths = np.average(np.linalg.norm(means, axis=-1), axis=1, weights=visibility**2)
        columns = (
            (unit_length(means) * visibility[..., None]).reshape(sums.shape),
            visibility,
            unit_length(weights @ faces.nuisance),
            weights @ faces.flaws,
            weights @ faces.occlusion,
            weights @ faces.crowding,
            np.maximum(1 - lengths, 0),
        )
        return cls(*(column.astype(np.float32) for column in columns))

    @property
    def row_bytes(self) -> int:
        """Of one person's row in all columns, as 32-bit floats."""
        return 4 * sum(math.prod(column.shape[1:]) for column in self)

    def cosines(self, faces: Features) -> Floats:
        """(faces, people): Σ u_b v_b cos_b / Σ u_b v_b over the sub-patterns b.

        u and v are the two sides' visibilities, so a part counts as far as both show it.
        """
        weighted = (faces.blocks * faces.visibility[..., None]).reshape(len(faces.blocks), -1)
        cosines: Floats = (weighted @ self.blocks.T) / (faces.visibility @ self.visibility.T)
        return cosines
