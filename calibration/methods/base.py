"""What the estimators share: scikit-learn's protocol, and the checks on their input."""

from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import KernelPCA
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted

from calibration.subpattern import Labels
from edge.recognition.arrays import Floats


class TooLittleDataError(ValueError):
    """The training set is too small or too uniform for this method."""


class Step(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass supplies `_apply`, and `_learn` if it has anything to learn."""

    _needs_pictures: ClassVar[bool] = False
    _needs_labels: ClassVar[bool] = False

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        checked, labels = self._checked(X), y
        classes = np.arange(len(checked))  # without labels, each sample stands alone
        if labels is not None:
            check_consistent_length(checked, labels)
            classes = np.unique(np.ravel(labels), return_inverse=True)[1]
        elif self._needs_labels:
            raise ValueError(f"{type(self).__name__} needs labels")
        if self._needs_labels and not classes.any():
            raise TooLittleDataError("it needs at least two classes")
        self._learn(checked, classes)
        self.shape_ = checked.shape[1:]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "shape_")
        checked = self._checked(X)
        if checked.shape[1:] != self.shape_:
            raise ValueError(f"fitted on samples of shape {self.shape_}, not {checked.shape[1:]}")
        return self._apply(checked)

    def _learn(self, samples: Floats, labels: Labels) -> None:
        """`labels` count from 0."""

    def _apply(self, samples: Floats) -> Floats:
        raise NotImplementedError

    def _checked(self, samples: ArrayLike) -> Floats:
        checked: Floats = check_array(samples, dtype=(np.float64, np.float32), allow_nd=True)
        if self._needs_pictures and checked.ndim != 3:
            raise ValueError(f"expected (count, rows, columns) pictures, not {checked.shape}")
        return checked


def flatten(samples: Floats) -> Floats:
    return samples.reshape(len(samples), -1)


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and not (isinstance(count, Integral) and count > 0):
            raise ValueError(f"{name} must be a whole number above 0, not {count!r}")


class PrincipalComponents(Step):
    """PCA through the samples' Gram matrix, which is far smaller than that of the pixels.

    It keeps at most `dimensions`, and none without variance.
    """

    def __init__(self, dimensions: int | None = None) -> None:
        self.dimensions = dimensions

    def _learn(self, samples: Floats, labels: Labels) -> None:
        check_counts(dimensions=self.dimensions)
        rows = flatten(samples).astype(float)
        if not np.ptp(rows, axis=0).any():
            raise TooLittleDataError("it needs at least two different samples")
        self.mean_ = rows.mean(axis=0)
        rows -= self.mean_
        dual = KernelPCA(self.dimensions, remove_zero_eig=True, eigen_solver="dense").fit(rows)
        self.axes_ = rows.T @ (dual.eigenvectors_ / np.sqrt(dual.eigenvalues_))

    def _apply(self, samples: Floats) -> Floats:
        scores: Floats = (flatten(samples) - self.mean_) @ self.axes_
        return scores
