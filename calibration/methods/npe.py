"""Neighbourhood preserving embedding, on either graph."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg
from numpy.typing import NDArray
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import KFold

from calibration.methods.base import PrincipalComponents, Step, check_counts
from calibration.methods.graphs import multiscale_graphs, nearest_graph
from calibration.subpattern import Labels
from edge.recognition.arrays import Floats

RIDGES = 0.1, 0.5, 2, 10
_FOLDS = 3


class _Embedding(Step):
    """The smallest solutions of (X M Xᵀ + ridge) a = λ X Xᵀ a, where M = (I-W)ᵀ(I-W).

    X is the samples' first `components` principal components, since X Xᵀ would be singular.
    A ridge is a share of X M Xᵀ's mean eigenvalue, and keeps out the faint components, which fit
    any graph by chance. The vectors have unit length, or with `whiten` leave a unit misfit.

    Labels serve only to choose among several ridges and graphs, by cross-validation. Without
    them, the first is taken.
    """

    components: int | None
    dimensions: int
    ridges: Sequence[float]
    whiten: bool

    def _graphs(self, samples: Floats, scores: Floats) -> list[Floats]:
        raise NotImplementedError

    def _learn(self, samples: Floats, labels: Labels) -> None:
        check_counts(components=self.components, dimensions=self.dimensions)
        if not min(self.ridges) >= 0:
            raise ValueError(f"ridges must be 0 or more, not {self.ridges}")
        self.principal_ = PrincipalComponents(self.components).fit(samples)
        scores = self.principal_.transform(samples)
        graphs = self._graphs(samples, scores)
        graph, ridge = 0, 0
        can_validate = len(labels) >= _FOLDS and np.bincount(labels).max() > 1
        if can_validate and len(graphs) * len(self.ridges) > 1:
            confusion = self._validate(samples, scores, labels)
            graph, ridge = divmod(int(confusion.argmin()), len(self.ridges))
        self.weights_, self.ridge_ = graphs[graph], self.ridges[ridge]
        self.vectors_ = self._solve(scores, self.weights_, self.ridge_)

    def _validate(self, samples: Floats, scores: Floats, labels: Labels) -> Floats:
        """(graphs, ridges). Samples must be held out: a graph flatters those that it joins."""
        folds = []
        for known, held in KFold(_FOLDS, shuffle=True, random_state=0).split(labels):
            same, rows = labels[held, None] == labels[known], scores[known]
            solutions = [
                self._solve(rows, weights, ridge)
                for weights in self._graphs(samples[known], rows)
                for ridge in self.ridges
            ]
            folds.append([_confusion(scores[held] @ a, rows @ a, same) for a in solutions])
        totals: Floats = np.sum(folds, axis=0)
        return totals.reshape(-1, len(self.ridges))

    def _solve(self, scores: Floats, weights: Floats, ridge: float) -> Floats:
        centred, misfit = scores - scores.mean(axis=0), scores - weights @ scores
        total, cost = centred.T @ centred, misfit.T @ misfit
        # Copies rebuild each other with no misfit at all, hence the floor.
        added = ridge * cost.trace() + 1e-12 * np.vdot(scores, scores) or 1
        cost += added / len(cost) * np.eye(len(cost))
        # Solved upside down, so that eigh scales the vectors by the misfit.
        best: Floats = scipy.linalg.eigh(total, cost)[1][:, ::-1][:, : self.dimensions]
        return best if self.whiten else best / np.linalg.norm(best, axis=0)

    def _apply(self, samples: Floats) -> Floats:
        features: Floats = self.principal_.transform(samples) @ self.vectors_
        return features


class NPE(_Embedding):
    def __init__(
        self,
        neighbours: int = 6,
        components: int | None = 40,
        dimensions: int = 40,
        ridges: Sequence[float] = (0,),
        whiten: bool = False,
    ) -> None:
        self.neighbours = neighbours
        self.components, self.dimensions = components, dimensions
        self.ridges, self.whiten = ridges, whiten

    def _graphs(self, samples: Floats, scores: Floats) -> list[Floats]:
        check_counts(neighbours=self.neighbours)
        return [nearest_graph(scores, self.neighbours)]


class MultiscaleNPE(_Embedding):
    """MSNG-NPE. A sparsity is how many other pictures code each one, at each scale."""

    _needs_pictures = True

    def __init__(
        self,
        sparsities: Sequence[int] = (10, 20, 3),
        components: int | None = 200,
        dimensions: int = 80,
        ridges: Sequence[float] = RIDGES,
        whiten: bool = True,
    ) -> None:
        self.sparsities = sparsities
        self.components, self.dimensions = components, dimensions
        self.ridges, self.whiten = ridges, whiten

    def _graphs(self, samples: Floats, scores: Floats) -> list[Floats]:
        check_counts(sparsities=min(self.sparsities))
        return multiscale_graphs(samples, self.sparsities)


def _confusion(held: Floats, known: Floats, same: NDArray[np.bool_]) -> float:
    """How far each held sample's nearest of its own class is, beside its nearest of another."""
    distances = euclidean_distances(held, known)
    own, other = (np.where(kind, distances, np.inf).min(axis=1) for kind in (same, ~same))
    judged = np.isfinite(own + other) & (own + other > 0)
    return float(np.sum(own[judged] / (own + other)[judged]))
