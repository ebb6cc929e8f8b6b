"""Fitting Sp-(2D)²LDA (Dong and Chen 2015, doi:10.3788/YJYXS20153006.1016)."""

from typing import Any, NamedTuple, Self

import numpy as np
import scipy.linalg
import scipy.sparse
from numpy.typing import NDArray

from edge.arrays import Floats
from edge.match.projection import Projection, cut_blocks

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
        _gram(between.swapaxes(2, 3)) / between_freedom,
        _gram(within.swapaxes(2, 3)) / within_freedom,
        _gram(between) / between_freedom,
        _gram(within) / within_freedom,
    )


def solve(
    scatter: Scatter, grid: tuple[int, int], dimensions: tuple[int, int], shrinkage: float
) -> Projection:
    left, right = dimensions
    return Projection(
        grid,
        _discriminants(scatter.left_between, scatter.left_within, left, shrinkage),
        _discriminants(scatter.right_between, scatter.right_within, right, shrinkage),
    )


def _gram(blocks: Floats) -> Floats:
    stacked = blocks.swapaxes(0, 1).reshape(blocks.shape[1], -1, blocks.shape[3])
    return (stacked.swapaxes(1, 2) @ stacked).astype(np.float64)


def _discriminants(between: Floats, within: Floats, count: int, shrinkage: float) -> Floats:
    """Per block, the top solutions of Gb x = λ Gw x, with Gw shrunk towards a sphere.

    The vectors keep their relative lengths, which whitens Gw. Each block gets the same total.
    """
    solutions = []
    for block_between, block_within in zip(between, within, strict=True):
        size = len(block_within)
        sphere = np.eye(size) * max(np.trace(block_within) / size, 1e-12)
        shrunk = block_within + shrinkage * (sphere - block_within)
        _, vectors = scipy.linalg.eigh(block_between, shrunk)
        best = vectors[:, ::-1][:, :count]
        solutions.append(best / np.linalg.norm(best))
    return np.array(solutions, np.float32)
