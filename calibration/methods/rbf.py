"""A radial basis function network."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.kernel_ridge import KernelRidge
from sklearn.utils.validation import check_is_fitted, validate_data

from calibration.subpattern import Labels


class RBFNetwork(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A Gaussian unit on each training sample, and one output per class, by least squares.

    The units' sigma is `width` times the root mean square distance between the samples.
    """

    def __init__(self, width: float = 2, ridge: float = 0.01) -> None:
        self.width = width
        self.ridge = ridge

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=float)
        self.classes_, index = np.unique(labels, return_inverse=True)
        variance = self.width**2 * (2 * rows.var(axis=0).sum() or 1)
        self.outputs_ = KernelRidge(self.ridge, kernel="rbf", gamma=1 / (2 * variance))
        self.outputs_.fit(rows, np.eye(len(self.classes_))[index])
        return self

    def predict(self, X: ArrayLike) -> Labels:
        check_is_fitted(self)
        outputs = self.outputs_.predict(validate_data(self, X, dtype=float, reset=False))
        winners: Labels = self.classes_[outputs.argmax(axis=1)]
        return winners
