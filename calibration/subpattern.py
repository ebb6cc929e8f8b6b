"""Fitting Sp-(2D)²LDA (Dong and Chen 2015, doi:10.3788/YJYXS20153006.1016)."""

from typing import Any, NamedTuple, Self

import numpy as np
import scipy.linalg
import scipy.sparse
from numpy.typing import NDArray

from edge.recognition.arrays import Floats
from edge.recognition.features.projection import Projection, cut_blocks

Labels = NDArray[np.integer[Any]]


class Scatter(NamedTuple):
    """Per block, and per degree of freedom: the left side's are m×m, the right side's n×n."""

    left_between: Floats
    left_within: Floats
    right_between: Floats
    right_within: Floats

    def blend(self, other: Self, between: float, within: float) -> Self:
        """Move these shares of the way to `other`."""
        shares = (between, within) * 2
        return type(self)(*(a + s * (b - a) for a, b, s in zip(self, other, shares, strict=True)))


def class_means(rows: Floats, labels: Labels) -> Floats:
    """Each row replaced by the mean of its class."""
    _, index, counts = np.unique(labels, return_inverse=True, return_counts=True)
    shares = (1 / counts[index]).astype(rows.dtype)
    average = scipy.sparse.csr_array((shares, (index, np.arange(len(rows)))))
    means: Floats = (average @ rows.reshape(len(rows), -1))[index]
    return means.reshape(rows.shape)


def measure_scatter(maps: Floats, labels: Labels, grid: tuple[int, int]) -> Scatter:
    """Σ Nᵢ(Āᵢ-Ā)ᵀ(Āᵢ-Ā) and Σ (A-Āᵢ)ᵀ(A-Āᵢ) for the right side, and the same of Aᵀ."""
    blocks = cut_blocks(maps, grid)
    means = class_means(blocks, labels)
    between, within = means - blocks.mean(axis=0), blocks - means
    classes = len(np.unique(labels))
    between_freedom = max(len(maps) * (1 - 1 / classes), 1)
    within_freedom = max(len(maps) - classes, 1)
    return Scatter(
        _gram(between.swapaxes(3, 4)) / between_freedom,
        _gram(within.swapaxes(3, 4)) / within_freedom,
        _gram(between) / between_freedom,
        _gram(within) / within_freedom,
    )


def solve(scatter: Scatter, dimensions: tuple[int, int], shrinkage: float) -> Projection:
    left, right = dimensions
    return Projection(
        _discriminants(scatter.left_between, scatter.left_within, left, shrinkage),
        _discriminants(scatter.right_between, scatter.right_within, right, shrinkage),
    )


def _gram(blocks: Floats) -> Floats:
    _, down, across, _, width = blocks.shape
    stacked = np.moveaxis(blocks, 0, 2).reshape(down, across, -1, width)
    return stacked.swapaxes(2, 3) @ stacked


def _discriminants(between: Floats, within: Floats, count: int, shrinkage: float) -> Floats:
    """Per block, the top solutions of Gb x = λ Gw x, with Gw shrunk towards a sphere.

    The vectors keep their relative lengths, which whitens Gw. Each block gets the same total.
    """
    size = within.shape[-1]
    solutions = np.empty((*within.shape[:3], min(count, size)), np.float32)
    for block in np.ndindex(within.shape[:2]):
        sphere = np.eye(size) * max(np.trace(within[block]) / size, 1e-12)
        shrunk = within[block] + shrinkage * (sphere - within[block])
        _, vectors = scipy.linalg.eigh(between[block], shrunk)
        best = vectors[:, ::-1][:, :count]
        solutions[block] = best / np.linalg.norm(best)
    return solutions
