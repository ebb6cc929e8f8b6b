"""Regularised direct LDA, and DF-LDA (Lu, Plataniotis and Venetsanopoulos 2003)."""

import numpy as np
import scipy.linalg
from scipy.sparse.csgraph import laplacian
from sklearn.metrics.pairwise import euclidean_distances

from calibration.methods.base import Step, TooLittleDataError, check_counts, flatten
from calibration.subpattern import Labels, class_means
from edge.recognition.arrays import Floats

_ZERO = 1e-10  # of the largest eigenvalue
_LAST_FRACTION = 0.01
_HEAVIEST = 1e4  # or one close pair of classes would push the rest of Sb below _ZERO


class DirectLDA(Step):
    """W = H P (η I + Λw)^(-1/2), where H whitens Sb, and P holds the least of Hᵀ Sw H.

    `share` is how much of Sb's rank, at most classes - 1, is kept.
    """

    _needs_labels = True

    def __init__(self, share: float = 1, eta: float = 1e-4) -> None:
        self.share = share
        self.eta = eta

    def _learn(self, samples: Floats, labels: Labels) -> None:
        if not (0 < self.share <= 1 and self.eta > 0):
            raise ValueError("share must be above 0 and at most 1, and eta above 0")
        rows = flatten(samples).astype(float)
        own_means = class_means(rows, labels)
        _, firsts, counts = np.unique(labels, return_index=True, return_counts=True)
        self.mean_ = rows.mean(axis=0)
        means = own_means[firsts] - self.mean_
        if np.abs(means).max() <= _ZERO * np.abs(rows).max():
            raise TooLittleDataError("it needs classes whose means differ")
        between = self._between_factor(means, counts)
        strengths, mixes = scipy.linalg.eigh(between @ between.T)
        live = strengths > _ZERO * strengths[-1]
        whitener = between.T @ (mixes[:, live] / strengths[live])
        within = (rows - own_means) @ whitener
        spreads, turns = scipy.linalg.eigh(within.T @ within)
        ranked = whitener @ (turns / np.sqrt(self.eta + np.maximum(spreads, 0)))
        self.vectors_ = self._keep(ranked, max(1, round(self.share * len(spreads))), means, counts)

    def _apply(self, samples: Floats) -> Floats:
        features: Floats = (flatten(samples) - self.mean_) @ self.vectors_
        return features

    def _between_factor(self, means: Floats, counts: Labels) -> Floats:
        """Φᵀ, where Sb = Φ Φᵀ."""
        factor: Floats = np.sqrt(counts)[:, None] * means
        return factor

    def _keep(self, ranked: Floats, count: int, means: Floats, counts: Labels) -> Floats:
        return ranked[:, :count]


class FractionalLDA(DirectLDA):
    """DF-LDA. Each pair of classes counts in Sb by its distance to the power of -`power`.

    Direct LDA keeps up to `spare` dimensions too many. Each is then faded out in `fractions`
    steps, and after each step the axes turn to the newly weighted Sb.
    """

    def __init__(
        self,
        share: float = 0.9,
        eta: float = 1e-4,
        power: float = 12,
        spare: int = 10,
        fractions: int = 10,
    ) -> None:
        super().__init__(share, eta)
        self.power = power
        self.spare = spare
        self.fractions = fractions

    def _between_factor(self, means: Floats, counts: Labels) -> Floats:
        strengths, mixes = scipy.linalg.eigh(self._pair_laplacian(means, counts))
        factor: Floats = (mixes * np.sqrt(np.maximum(strengths, 0))).T @ means
        return factor

    def _keep(self, ranked: Floats, count: int, means: Floats, counts: Labels) -> Floats:
        check_counts(spare=self.spare, fractions=self.fractions)
        vectors = ranked[:, : count + self.spare]
        centres, turn = means @ vectors, np.eye(vectors.shape[1])
        while turn.shape[1] > count:
            for fraction in np.geomspace(1, _LAST_FRACTION, self.fractions):
                faded = centres @ turn
                faded[:, -1] *= fraction
                between = faded.T @ self._pair_laplacian(faded, counts) @ faded
                turn = turn @ scipy.linalg.eigh(between)[1][:, ::-1]
            turn = turn[:, :-1]
        return np.asarray(vectors @ turn)

    def _pair_laplacian(self, means: Floats, counts: Labels) -> Floats:
        """L such that meansᵀ L means = Σ_{i<j} wᵢⱼ NᵢNⱼ/N (x̄ᵢ-x̄ⱼ)(x̄ᵢ-x̄ⱼ)ᵀ."""
        distances = euclidean_distances(means)
        typical = distances.sum() / (len(means) * (len(means) - 1))
        with np.errstate(divide="ignore", over="ignore"):
            weights = np.clip((distances / typical) ** -self.power, 1 / _HEAVIEST, _HEAVIEST)
        np.fill_diagonal(weights, 0)
        matrix: Floats = laplacian(weights * np.outer(counts, counts) / counts.sum())
        return matrix
