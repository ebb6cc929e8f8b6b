"""Whether two templates that different trainings have made show one person.

Each training has its own Z and X for every block, so a template T = ZᵀAX is first carried into the
other's space, as Z'ᵀ (Zᵀ)⁺ T X⁺ X'. That is exact for the part of A which both trainings keep.
"""

from typing import Self

import numpy as np

from edge.recognition.arrays import Floats, unit_length
from edge.recognition.features.encoder import Encoder
from edge.recognition.scoring.levels import Levels


class TemplateComparison:
    """Packed templates from `offered` against those from `trusted`, whose levels decide."""

    def __init__(self, trusted: Encoder, offered: Encoder) -> None:
        to, of = trusted.projection, offered.projection
        self._left = to.left.swapaxes(2, 3) @ np.linalg.pinv(of.left.swapaxes(2, 3))
        self._right = np.linalg.pinv(of.right) @ to.right
        self._trusted, self._offered = trusted, offered

    @classmethod
    def between(cls, trusted: Encoder, offered: Encoder) -> Self | None:
        """None if their maps differ in shape."""
        shapes = {
            (each.has_network, each.projection.left.shape[:3], each.projection.right.shape[:3])
            for each in (trusted, offered)
        }
        return cls(trusted, offered) if len(shapes) == 1 else None

    def agree(self, trusted: bytes, offered: bytes) -> bool:
        return self.cosine(trusted, offered) >= Levels.of(self._trusted).twin

    def cosine(self, trusted: bytes, offered: bytes) -> float:
        carried = self._left @ _blocks(offered, self._offered) @ self._right
        return float(self._signature(_blocks(trusted, self._trusted)) @ self._signature(carried))

    def _signature(self, blocks: Floats) -> Floats:
        weights = self._trusted.block_weights[:, None]
        return unit_length((unit_length(blocks.reshape(len(weights), -1)) * weights).ravel())


def _blocks(packed: bytes, encoder: Encoder) -> Floats:
    """(down, across, g, d). They come first in a packed template."""
    down, across, _, rows = encoder.projection.left.shape
    shape = down, across, rows, encoder.projection.right.shape[-1]
    return np.frombuffer(packed, "<f4", int(np.prod(shape))).reshape(shape)
