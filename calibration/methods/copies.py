"""Training on moved copies of each picture, which teaches a method what to ignore."""

from itertools import chain
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from calibration.methods.base import Step
from calibration.subpattern import Labels
from edge.recognition.arrays import Floats

_MOVES = np.vstack([np.zeros(4), np.eye(4), -np.eye(4)])


class MovedCopies(Step):
    """(count, copies, ...): what a front end makes of each picture, then of its copies.

    Eight copies are shifted by `reach` of the size, zoomed by twice that, or tilted by twice as
    many radians. `mirror` adds the mirror image of all nine. The front end must learn nothing.
    """

    _needs_pictures = True

    def __init__(self, front_end: Step, reach: float = 0.05, mirror: bool = False) -> None:
        self.front_end = front_end
        self.reach = reach
        self.mirror = mirror

    def _learn(self, samples: Floats, labels: Labels) -> None:
        self.front_end_ = clone(self.front_end).fit(samples[:1])

    def _apply(self, samples: Floats) -> Floats:
        maps = (self.front_end_.transform(self._copies(one)) for one in samples)
        first = next(maps)  # a list of them all would double the memory
        return np.fromiter(chain([first], maps), np.dtype((first.dtype, first.shape)), len(samples))

    def _copies(self, picture: Floats) -> Floats:
        copies = np.array([_moved(picture, *move) for move in self.reach * _MOVES])
        return np.concatenate([copies, copies[..., ::-1]]) if self.mirror else copies


class TrainedOnCopies(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """After `MovedCopies`: `classifier` learns from every copy, and judges only the original."""

    def __init__(self, classifier: BaseEstimator) -> None:
        self.classifier = classifier

    def fit(self, X: Floats, y: ArrayLike) -> Self:
        every = X.reshape(-1, *X.shape[2:]), np.repeat(y, X.shape[1])
        self.classifier_ = clone(self.classifier).fit(*every)
        self.classes_ = self.classifier_.classes_
        return self

    def predict(self, X: Floats) -> Labels:
        check_is_fitted(self)
        labels: Labels = self.classifier_.predict(X[:, 0])
        return labels


def _moved(picture: Floats, right: float, down: float, zoom: float, tilt: float) -> Floats:
    rows, columns = picture.shape
    move = cv2.getRotationMatrix2D((columns / 2, rows / 2), np.degrees(2 * tilt), 1 + 2 * zoom)
    move[:, 2] += right * columns, down * rows
    moved = cv2.warpAffine(picture, move, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, picture.dtype)
