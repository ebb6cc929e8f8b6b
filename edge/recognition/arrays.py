"""Names for the arrays that the steps hand to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
"""8-bit BGR, (height, width, 3). Loosely typed, because OpenCV's stubs are."""

Floats = NDArray[np.floating[Any]]


def unit_length(vectors: Floats) -> Floats:
    """Scale along the last axis. A zero vector stays zero, and so matches nothing."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)
    return scaled
