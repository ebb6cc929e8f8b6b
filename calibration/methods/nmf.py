"""V ≈ W H with non-negative factors. Samples are V's columns, and H's are their features."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls
from sklearn.decomposition import NMF

from calibration.methods.base import Step, TooLittleDataError, check_counts, flatten
from calibration.subpattern import Labels
from edge.recognition.arrays import Floats, unit_length

Change = Callable[[Floats, float], float]
"""How much ½‖V - W H‖² grows, given a move of H and the gradient's product with it."""

_SUFFICIENT_DECREASE = 0.01
_STEP_FACTOR = 0.1
_STEP_TRIALS = 20
_STEPS_PER_ROUND = 10
_CODING_STEPS = 200


class _Factorisation(Step):
    """At most `rank` parts, and no more than there are samples, after `rounds` alternations."""

    def __init__(self, rank: int = 40, rounds: int = 20, random_state: int = 0) -> None:
        self.rank = rank
        self.rounds = rounds
        self.random_state = random_state

    def _factor(self, columns: Floats, parts: Floats, codes: Floats) -> tuple[Floats, Floats]:
        """W and H, from V and their starting values."""
        raise NotImplementedError

    def _learn(self, samples: Floats, labels: Labels) -> None:
        check_counts(rank=self.rank, rounds=self.rounds)
        columns = _columns(samples)
        if not columns.any():
            raise TooLittleDataError("it needs a sample that is not blank")
        size, count = columns.shape
        rank = min(self.rank, size, count)
        random, top = np.random.default_rng(self.random_state), 2 * np.sqrt(columns.mean() / rank)
        start = random.uniform(0, top, (size, rank)), random.uniform(0, top, (rank, count))
        parts, codes = self._factor(columns, *start)
        self.error_ = float(np.linalg.norm(columns - parts @ codes))
        self.parts_ = unit_length(parts.T[parts.any(axis=0)]).T

    def _apply(self, samples: Floats) -> Floats:
        # ‖v - W h‖ and ‖Qᵀv - R h‖ have the same minimum, and R is only rank × rank.
        basis, triangle = np.linalg.qr(self.parts_)
        targets, limit = _columns(samples).T @ basis, _CODING_STEPS * len(triangle)
        return np.array([nnls(triangle, target, maxiter=limit)[0] for target in targets])


class MultiplicativeNMF(_Factorisation):
    """Lee and Seung's updates, by scikit-learn. A round is as many steps as PGNMF's."""

    def _factor(self, columns: Floats, parts: Floats, codes: Floats) -> tuple[Floats, Floats]:
        steps = self.rounds * _STEPS_PER_ROUND
        model = NMF(len(codes), init="custom", solver="mu", max_iter=steps, tol=0)
        return model.fit_transform(columns, W=parts, H=codes), model.components_


class PGNMF(_Factorisation):
    """Alternating projected gradients (Lin 2007), testing each step on the full objective."""

    def _factor(self, columns: Floats, parts: Floats, codes: Floats) -> tuple[Floats, Floats]:
        for _ in range(self.rounds):
            parts = self._descend(columns.T, codes.T, parts.T.copy()).T
            codes = self._descend(columns, parts, codes)
        return parts, codes

    def _change(self, target: Floats, fixed: Floats, gram: Floats, start: Floats) -> Change:
        """O(nmr) for each trial."""
        before = np.sum((target - fixed @ start) ** 2)
        return lambda move, _: float(np.sum((target - fixed @ (start + move)) ** 2) - before) / 2

    def _descend(self, target: Floats, fixed: Floats, free: Floats) -> Floats:
        """Lower ½‖target - fixed @ free‖² over free ≥ 0."""
        gram, pull, size = fixed.T @ fixed, fixed.T @ target, 1.0
        for _ in range(_STEPS_PER_ROUND):
            change = self._change(target, fixed, gram, free)
            move, size = _search(free, gram @ free - pull, size, change)
            free = free + move
        return free


class IPGNMF(PGNMF):
    """The same steps, tested with the precomputed WᵀW."""

    def _change(self, target: Floats, fixed: Floats, gram: Floats, start: Floats) -> Change:
        """O(mr²) for each trial."""
        return lambda move, slope: slope + float(np.vdot(gram @ move, move)) / 2


def _search(start: Floats, gradient: Floats, size: float, change: Change) -> tuple[Floats, float]:
    """Armijo's rule along the projection arc, from the last step's size (Lin's algorithm 4)."""

    def attempt(size: float) -> Floats | None:
        move = np.maximum(-size * gradient, -start)
        slope = float(np.vdot(gradient, move))
        return move if change(move, slope) <= _SUFFICIENT_DECREASE * slope else None

    move = attempt(size)
    for _ in range(_STEP_TRIALS):
        if move is None:
            size *= _STEP_FACTOR
            if (move := attempt(size)) is not None:
                break
        else:
            longer = attempt(size / _STEP_FACTOR)
            if longer is None or np.array_equal(longer, move):
                break
            move, size = longer, size / _STEP_FACTOR
    return np.zeros_like(start) if move is None else move, size


def _columns(samples: Floats) -> Floats:
    if samples.min() < 0:
        raise ValueError("a non-negative factorisation cannot take negative values")
    return flatten(samples).astype(float).T
