"""The 2D family, on the trainer's own scatter and solver (Dong and Chen 2015).

| Method                | grid   | left | right | pooled |
|-----------------------|--------|------|-------|--------|
| 2DLDA                 | (1, 1) | None | d     |        |
| E2DLDA                | (1, 1) | g    | None  |        |
| (2D)²LDA              | (1, 1) | g    | d     |        |
| M2DLDA                | (p, q) | None | d     | True   |
| M(2D)²LDA             | (p, q) | g    | d     | True   |
| Sp-(2D)²LDA           | (p, q) | g    | d     | False  |
"""

import numpy as np

from calibration.methods.base import Step, check_counts
from calibration.subpattern import Labels, Scatter, measure_scatter, solve
from edge.recognition.arrays import Floats
from edge.recognition.features.projection import Projection, cut_blocks


class MatrixLDA(Step):
    """ZᵀAX for each block A of (count, rows, columns[, channels]), as (count, features).

    `left` and `right` are the most columns of Z and X; None leaves that side as it is. With
    `pooled`, all blocks share one Z and one X. The vectors have unit length, and `orthonormal`
    also sets them at right angles. The default `shrinkage` only keeps a singular Gw solvable.
    """

    _needs_labels = True

    def __init__(
        self,
        grid: tuple[int, int] = (2, 2),
        left: int | None = 10,
        right: int | None = 10,
        pooled: bool = False,
        orthonormal: bool = False,
        shrinkage: float = 1e-4,
    ) -> None:
        self.grid = grid
        self.left = left
        self.right = right
        self.pooled = pooled
        self.orthonormal = orthonormal
        self.shrinkage = shrinkage

    def _learn(self, samples: Floats, labels: Labels) -> None:
        down, across = self.grid
        check_counts(left=self.left, right=self.right, down=down, across=across)
        if not 0 < self.shrinkage <= 1:
            raise ValueError(f"shrinkage must be above 0 and at most 1, not {self.shrinkage}")
        maps, grid = _as_maps(samples), self.grid
        if self.pooled:
            blocks = cut_blocks(maps, grid)
            maps, grid = blocks.reshape(-1, *blocks.shape[3:], 1), (1, 1)
            labels = np.repeat(labels, down * across)
        scatter = Scatter(*(part.astype(float) for part in measure_scatter(maps, labels, grid)))
        solved = solve(scatter, (self.left or 1, self.right or 1), self.shrinkage)
        self.projection_ = Projection(
            self._side(solved.left, self.left), self._side(solved.right, self.right)
        )

    def _apply(self, samples: Floats) -> Floats:
        return self.projection_(_as_maps(samples))

    def _side(self, vectors: Floats, count: int | None) -> Floats:
        if count is None:
            vectors = np.eye(vectors.shape[2], dtype=vectors.dtype)
        elif self.orthonormal:
            vectors = np.linalg.qr(vectors)[0]
        else:  # as eigh scales them, the noisiest directions would count the most
            vectors = vectors / np.linalg.norm(vectors, axis=2, keepdims=True)
        return np.ascontiguousarray(np.broadcast_to(vectors, (*self.grid, *vectors.shape[-2:])))


class MatrixPCA(MatrixLDA):
    """2DPCA to Sp-(2D)²PCA. With a class for each picture, Gb is the total scatter and Gw is 0."""

    _needs_labels = False

    def __init__(
        self, grid: tuple[int, int] = (2, 2), left: int | None = 10, right: int | None = 10
    ) -> None:
        super().__init__(grid, left, right, shrinkage=1)

    def _learn(self, samples: Floats, labels: Labels) -> None:
        super()._learn(samples, np.arange(len(samples)))


def _as_maps(samples: Floats) -> Floats:
    if samples.ndim not in (3, 4):
        raise ValueError(f"expected (count, rows, columns[, channels]), not {samples.shape}")
    return samples.reshape(*samples.shape[:3], -1)
