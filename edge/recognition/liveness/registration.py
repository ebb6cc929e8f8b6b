"""Non-rigid registration: how each part of a face has moved since a reference view.

The warp is a quadratic plus a mesh of Gaussians, fitted by inverse-compositional Gauss-Newton
(Baker and Matthews, 2004). It follows paper and heads alike, and favours neither.
"""

from typing import NamedTuple

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels
from edge.recognition.detection.align import (
    CHIP_EYE_DISTANCE,
    CHIP_LANDMARKS,
    EYES_AND_MOUTH,
    similarity,
    warp,
)
from edge.recognition.detection.face import Face

_SIDE = 64
_EYE_DISTANCE = 26
_REACH = 0.65  # of the detector's box, from its centre: holds the view at any tilt
_PLACES = (CHIP_LANDMARKS - CHIP_LANDMARKS[2]) / CHIP_EYE_DISTANCE * _EYE_DISTANCE + _SIDE / 2
_NOSE_RANGE = ((22, 28), (42, 38))  # keeps the samples inside the view
_CONTRAST_FLOOR = 3  # times the face's mean; with less, the noise on smooth skin would count
_OUTLIER = 0.5  # in a view's contrast; a blink or a glint should not steer the fit
_COARSE_STEPS, _FINE_STEPS = 2, 4
_SETTLED = 0.1  # a step that takes less off the squared error is the last

# From here on, lengths are in eye distances from the nose tip.
_HALF_WIDTH, _HALF_HEIGHT = 0.78, 0.92  # any more, and the scene behind a cut-out would count
_ROWS, _COLUMNS = np.array(
    [
        (row, column)
        for row in range(-30, 31)
        for column in range(-30, 31)
        if (row + column) % 2 == 0
        and abs(column / _EYE_DISTANCE / _HALF_WIDTH) ** 2.5
        + abs((row / _EYE_DISTANCE + 0.05) / _HALF_HEIGHT) ** 2.5
        < 1
    ]
).T
X: Floats = _COLUMNS.astype(np.float32) / _EYE_DISTANCE
Y: Floats = _ROWS.astype(np.float32) / _EYE_DISTANCE
"""(points,): where the face is sampled, from the brows to the lower lip."""
QUADRATIC = np.array([np.ones_like(X), X, Y, -(X**2), -2 * X * Y, -(Y**2)])
AFFINE = QUADRATIC[:3]


def _gaussians(spacing: float) -> Floats:
    steps = np.arange(-5, 6) * spacing
    x, y = (axis.reshape(-1, 1) for axis in np.meshgrid(steps, steps))
    inside = np.hypot(x / (_HALF_WIDTH + 0.14), (y + 0.05) / (_HALF_HEIGHT + 0.15))[:, 0] < 1
    return np.asarray(np.exp(-((X - x) ** 2 + (Y - y) ** 2) / spacing**2)[inside], np.float32)


_WARPS = np.vstack([QUADRATIC, _gaussians(0.23)])
_STIFFNESS = np.tile(np.r_[[1e-3] * 3, [0.02] * 3, [0.08] * (len(_WARPS) - 6)], 2).astype("f4")
# In a quick turn the fit would lose the nose, so it starts from where the detector puts it.
_NOSE_PUSH = np.linalg.solve(
    _WARPS @ _WARPS.T + np.diag(10 * _STIFFNESS[: len(_WARPS)]),
    _WARPS @ np.exp(-((X / 0.35) ** 2) - (Y / 0.5) ** 2) * _EYE_DISTANCE,
)
_COARSE = np.r_[:6, len(_WARPS) : len(_WARPS) + 6]
# Shading, glare and a flickering lamp's bands change the brightness, and must not read as motion.
_BANDS = np.exp(-(((Y - np.arange(-1, 1, 0.16)[:, None]) / 0.14) ** 2))
_LIGHTING = np.linalg.qr(np.vstack([_BANDS, _gaussians(0.4)]).T)[0].astype(np.float32)


class View(NamedTuple):
    """A face, upright and at one size, with its contrast evened out."""

    texture: Floats
    nose: Floats
    """The detector's nose tip, in eye distances from the centre."""


def view_of(pixels: Pixels, face: Face) -> View:
    # One channel is shrunk much faster than three, so the face is cut out and made grey first.
    reach = _REACH * max(face.width, face.height)
    left, top = np.clip(face.centre - reach, 0, np.subtract(pixels.shape[1::-1], 1)).astype(int)
    side = round(2 * reach)
    cut = cv2.cvtColor(pixels[top : top + side, left : left + side], cv2.COLOR_BGR2GRAY)
    landmarks = face.landmarks - (left, top)
    upright = similarity(landmarks[EYES_AND_MOUTH], _PLACES[EYES_AND_MOUTH])
    grey = warp(cut, upright, _SIDE, cv2.BORDER_REPLICATE).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (5, 5), 0.8) - cv2.GaussianBlur(grey, (13, 13), 3)
    energy = np.square(detail, dtype=np.float32)
    floor = _CONTRAST_FLOOR * cv2.mean(energy[16:48, 16:48])[0] + 0.1
    nose = (upright @ (*landmarks[2], 1) - _SIDE / 2) / _EYE_DISTANCE
    return View(detail / np.sqrt(cv2.blur(energy, (15, 15)) + floor), nose)


class Registered(NamedTuple):
    change: Floats
    """(points,): the reference's gradient times each point's travel, in eye distances."""
    mismatch: float
    """The share of the picture that no motion explains: 0 for the same, 1 for unrelated."""
    strain: float
    """The largest stretch or shear of the face as a whole."""


class Reference:
    """One view, against which later ones are registered in turn."""

    def __init__(self, view: View) -> None:
        column, row = np.clip(np.round(view.nose * _EYE_DISTANCE + _SIDE / 2), *_NOSE_RANGE)
        self._points = np.array([_COLUMNS + column, _ROWS + row], np.float32)
        self._index = (self._points[1] * _SIDE + self._points[0]).astype(int)
        # A turned face shows less of its far side.
        self._inside = (abs(X + view.nose[0] / 2) < _HALF_WIDTH).astype(np.float32)
        self._nose = view.nose[0]
        self._warp = np.zeros(len(_STIFFNESS), np.float32)

        self._blurred, slopes = self._sample(_blur(view.texture))
        coarse = (slopes[:, None] * QUADRATIC).reshape(len(_COARSE), -1)
        self._coarse = np.linalg.inv(coarse @ coarse.T + np.diag(5 * _STIFFNESS[_COARSE])) @ coarse
        self._texture, self._slopes = self._sample(view.texture)
        self._jacobian = self.changes(_WARPS)
        self._inverse = np.linalg.inv(self._jacobian @ self._jacobian.T + np.diag(_STIFFNESS))

    def changes(self, shapes: Floats) -> Floats:
        """(..., n, points) to (..., 2n, points): the change that each shape makes by moving
        sideways, and then by moving down."""
        changes = self._slopes[:, None] * shapes[..., None, :, :]
        return _unlit(changes.reshape(-1, len(X))).reshape(*shapes.shape[:-2], -1, len(X))

    def changes_by(self, flows: Floats) -> Floats:
        """(n, 2, points) to (n, points): the change that each flow field makes."""
        return _unlit((flows * self._slopes).sum(axis=1))

    def motion_energy(self, change: Floats) -> float:
        """The squared length of the part of a change that a warp can make."""
        pull = self._jacobian @ change
        return float(pull @ self._inverse @ pull)

    def register(self, view: View, max_mismatch: float) -> Registered | None:
        """None if the view shows something else. Each fit starts from the last that succeeded."""
        warp = self._warp.copy()
        warp[: len(_WARPS)] += float(view.nose[0] - self._nose) * _NOSE_PUSH
        blurred = _blur(view.texture)
        for _ in range(_COARSE_STEPS):
            warp[_COARSE] += self._coarse @ (self._blurred - self._warped(blurred, warp))
        for _ in range(_FINE_STEPS):
            error = _unlit(self._texture - self._warped(view.texture, warp))
            pull = self._jacobian @ _tamed(error, 0.8) - _STIFFNESS * warp
            step = self._inverse @ pull
            warp += step
            if step @ pull < _SETTLED:
                break
        moved = self._warped(view.texture, warp, cv2.INTER_CUBIC)
        error = _unlit(self._texture - moved)
        mismatch = error @ error / (self._texture @ self._texture + moved @ moved + 1e-6)
        if not mismatch < max_mismatch:
            return None
        self._warp, self._nose = warp, view.nose[0]
        # With the error added, the change also holds what is too sharp for the mesh: a crease.
        change = (warp @ self._jacobian + _tamed(error, _OUTLIER)) / _EYE_DISTANCE
        strain = abs(warp.reshape(2, -1)[:, 1:3]).max() / _EYE_DISTANCE
        return Registered(change, float(mismatch), float(strain))

    def _sample(self, texture: Floats) -> tuple[Floats, Floats]:
        across, down = (
            texture.take(self._index + step) - texture.take(self._index - step)
            for step in (1, _SIDE)
        )
        return texture.take(self._index) * self._inside, np.array([across, down]) * self._inside / 2

    def _warped(self, texture: Floats, warp: Floats, method: int = cv2.INTER_LINEAR) -> Floats:
        points = self._points + warp.reshape(2, -1) @ _WARPS
        moved = cv2.remap(texture, points[:1], points[1:], method, None, cv2.BORDER_REPLICATE)
        return np.asarray(moved[0] * self._inside)


def _blur(texture: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(texture, (9, 9), 1.5), np.float32)


def _unlit(changes: Floats) -> Floats:
    return np.asarray(changes - changes @ _LIGHTING @ _LIGHTING.T)


def _tamed(error: Floats, limit: float) -> Floats:
    return np.asarray(error / np.sqrt(1 + (error / limit) ** 2))
