"""Neighbourhood preserving embedding, on either graph."""

import numpy as np
import scipy.linalg

from calibration.methods.base import PrincipalComponents, Step, check_counts
from calibration.methods.graphs import multiscale_graph, nearest_graph
from calibration.subpattern import Labels
from edge.arrays import Floats, unit_length


class _Embedding(Step):
    """The smallest solutions of X M Xᵀ a = λ X Xᵀ a, M = (I-W)ᵀ(I-W), at unit length.

    X is the samples' first `components` principal components, since X Xᵀ would be singular.
    """

    components: int | None
    dimensions: int

    def _graph(self, samples: Floats, scores: Floats) -> Floats:
        raise NotImplementedError

    def _learn(self, samples: Floats, labels: Labels) -> None:
        check_counts(**self.get_params())
        self.principal_ = PrincipalComponents(self.components).fit(samples)
        scores = self.principal_.transform(samples)
        self.weights_ = self._graph(samples, scores)
        misfit = scores - self.weights_ @ scores
        _, vectors = scipy.linalg.eigh(misfit.T @ misfit, np.diag((scores**2).sum(axis=0)))
        self.vectors_ = unit_length(vectors.T[: self.dimensions]).T

    def _apply(self, samples: Floats) -> Floats:
        return self.principal_.transform(samples) @ self.vectors_


class NPE(_Embedding):
    def __init__(
        self, neighbours: int = 6, components: int | None = 40, dimensions: int = 40
    ) -> None:
        self.neighbours = neighbours
        self.components = components
        self.dimensions = dimensions

    def _graph(self, samples: Floats, scores: Floats) -> Floats:
        return nearest_graph(scores, self.neighbours)


class MultiscaleNPE(_Embedding):
    """MSNG-NPE. `sparsity` is how many other pictures code each one, at each scale."""

    _needs_pictures = True

    def __init__(
        self, sparsity: int = 10, components: int | None = 80, dimensions: int = 40
    ) -> None:
        self.sparsity = sparsity
        self.components = components
        self.dimensions = dimensions

    def _graph(self, samples: Floats, scores: Floats) -> Floats:
        return multiscale_graph(samples, self.sparsity)
