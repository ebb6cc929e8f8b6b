"""Telling the motion of a head from that of a sheet of paper.

A surface that turns by a small angle θ shifts each point by θ × its height, apart from an affine
warp. So the change per radian shows the surface's relief. However paper is bent, its height
varies in one direction only. The change is therefore fitted with a fold of any profile plus a
head's relief, once for each direction of fold. For paper, one of those fits needs no relief.
"""

from typing import NamedTuple

import numpy as np

from edge.recognition.arrays import Floats
from edge.recognition.liveness.registration import AFFINE, QUADRATIC, Reference, X, Y


def _bump(x: float, y: float, width: float, height: float) -> Floats:
    """Mirrored about the nose."""
    return np.asarray(np.exp(-(((abs(X) - x) / width) ** 2) - ((Y - y) / height) ** 2))


def _below(y: float, width: float) -> Floats:
    return np.asarray(1 / (1 + np.exp((y - Y) / width)))


# Heights in eye distances: the nose, the middle of the face, the eye sockets and the cheeks.
_RELIEF = (
    0.08 * _bump(0, -0.08, 0.2, 0.25)
    + 0.25 * _bump(0, 0.05, 0.45, 0.55)
    - 0.08 * _bump(0.4, -0.6, 0.3, 0.25)
    - 0.4 * X**2
    - 0.03 * Y**2
)[None]
_DOME = (-0.55 * X**2 - 0.2 * Y**2)[None]
_STILL, _OUTWARDS = np.zeros_like(X), np.sign(X)
_EXPRESSIONS = np.array(
    [
        (_STILL, _bump(0.4, -0.85, 0.4, 0.17)),  # brows
        (_OUTWARDS * _bump(0.2, -0.8, 0.2, 0.17), _STILL),  # frown
        (_STILL, _bump(0.5, -0.54, 0.22, 0.1)),  # eyelids
        (_bump(0.5, -0.54, 0.16, 0.1), _STILL),  # gaze
        (_STILL, _bump(0.5, -0.2, 0.3, 0.2)),  # cheeks
        (_STILL, _bump(0, 0.4, 0.4, 0.13)),  # upper lip
        (_STILL, _bump(0.45, 0.45, 0.25, 0.25)),  # corners of the mouth
        (_OUTWARDS * _bump(0.45, 0.45, 0.25, 0.25), _STILL),
        (_bump(0, 0.5, 0.55, 0.2), _STILL),  # mouth, drawn to one side
        (_STILL, _below(0.52, 0.05) * np.exp(-((X / 0.6) ** 2))),  # lower lip
        (_STILL, _below(0.7, 0.07)),  # jaw
    ]
)
_PERSPECTIVE = np.array([(X * X, X * Y), (X * Y, Y * Y)])
_FOLD_ANGLES = np.radians(np.arange(0, 180, 15))[:, None, None]
_ACROSS_FOLD = (np.cos(_FOLD_ANGLES) * X + np.sin(_FOLD_ANGLES) * Y) / 0.14
_KNOTS = np.arange(-7, 8)
_FOLDS = np.maximum(0, 1 - abs(_ACROSS_FOLD - _KNOTS[:, None])).astype(np.float32)
_CENTRAL = np.tile(abs(_KNOTS) <= 4, 2)
_HALVES = np.array([Y < -0.2, Y > -0.2, X < 0, X > 0], np.float32)[:, None]
_RIDGE = 1e-4
_LOOSE_RIDGE = 0.01  # for terms that may fall on smooth skin
_SHARP_FOLD_RIDGE = 1e-3


class Travel(NamedTuple):
    """What a change shows, in radians of a head's rotation. Travels add up from view to view.
    Each axis of 2 is sideways, then down."""

    bulge: Floats
    """(2,): by the face's overall curve, which paper can imitate."""
    relief: Floats
    """(2, folds): by the relief, beyond what a fold in each direction explains."""
    nose: Floats
    """(2, folds): the same, if the paper may also twist and change its bend."""
    beyond_crease: Floats
    """(2, folds): as `relief`, if the fold may be sharp and reach the face's edges."""
    halves: Floats
    """(2, 4): by the relief of the upper, lower, left and right half, each fitted alone."""
    smooth: Floats
    """(2, 5): the terms in x, y, x², xy and y² of a smooth fit."""
    unexplained: Floats
    """(points,): what is left of the change after a head's rotation and expression."""

    def plus(self, other: "Travel") -> "Travel":
        return Travel(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class Parallax:
    """Linear least squares on the changes since one reference view."""

    def __init__(self, reference: Reference) -> None:
        self._expressions = reference.changes_by(_EXPRESSIONS)
        relief, affine, quadratic = map(reference.changes, (_RELIEF, AFFINE, QUADRATIC))
        head = np.vstack([relief, affine, reference.changes_by(_PERSPECTIVE)])
        self._head, self._head_fit = np.vstack([head, self._expressions]), self._solve(head)
        self._bulge = self._solve(np.vstack([reference.changes(_DOME), affine]))[:2]
        self._smooth = self._solve(quadratic)[: len(quadratic)].reshape(2, -1, len(X))[:, 1:]

        folds = reference.changes(_FOLDS)
        central = folds[:, _CENTRAL]
        own = _inverse_products(central, _LOOSE_RIDGE)
        self._relief, self.variance = self._beyond_folds(head, central, own)
        """(2, folds): of the relief's travel, for a change of unit noise."""
        self._nose, _ = self._beyond_folds(np.vstack([relief, quadratic]), central, own)
        sharp = _inverse_products(folds, _SHARP_FOLD_RIDGE)
        self._beyond_crease, _ = self._beyond_folds(head, folds, sharp)

        halves = self._head * _HALVES
        fits = _inverse_products(halves, self._ridge(head))[:, :2] @ halves
        self._halves = fits.transpose(1, 0, 2)

    def travel(self, change: Floats) -> Travel:
        return Travel(
            bulge=self._bulge @ change,
            relief=self._relief @ change,
            nose=self._nose @ change,
            beyond_crease=self._beyond_crease @ change,
            halves=self._halves @ change,
            smooth=self._smooth @ change,
            unexplained=change - self._head_fit @ change @ self._head,
        )

    def _beyond_folds(self, model: Floats, folds: Floats, own: Floats) -> tuple[Floats, Floats]:
        """The fit of a model's first two terms, with each fold eliminated, and its variance."""
        terms, products = self._normal_equations(model)
        shared = folds @ terms.T
        absorbed = (own @ shared).transpose(0, 2, 1)
        inverse = np.linalg.inv(products - absorbed @ shared)[:, :2]
        fit = inverse @ terms - inverse @ absorbed @ folds
        return fit.transpose(1, 0, 2), inverse.diagonal(axis1=1, axis2=2).T

    def _solve(self, model: Floats) -> Floats:
        terms, products = self._normal_equations(model)
        return np.asarray(np.linalg.inv(products) @ terms)

    def _normal_equations(self, model: Floats) -> tuple[Floats, Floats]:
        terms = np.vstack([model, self._expressions])
        return terms, terms @ terms.T + np.diag(self._ridge(model))

    def _ridge(self, model: Floats) -> Floats:
        return np.array([_RIDGE] * len(model) + [_LOOSE_RIDGE] * len(self._expressions), np.float32)


def _inverse_products(terms: Floats, ridge: Floats | float) -> Floats:
    """(A Aᵀ + diag(ridge))⁻¹, for each A of (fits, terms, points)."""
    penalty = ridge * np.eye(terms.shape[1], dtype=np.float32)
    return np.asarray(np.linalg.inv(terms @ terms.transpose(0, 2, 1) + penalty))
