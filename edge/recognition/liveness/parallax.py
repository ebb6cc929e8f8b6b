"""How far the nose moved between two views of a face, beyond what a sheet of paper could do.

However paper is bent, some straight line through the nose stays straight. On a head none does.
So the motion is fitted as a smooth warp, plus a fold of any profile, plus a nose, once for each
direction that the fold may run in. For paper, one of those fits leaves the nose nothing to do.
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
_TEMPLATE = (CHIP_LANDMARKS - CHIP_LANDMARKS[2]) / CHIP_EYE_DISTANCE
_PLACES = np.dstack(np.meshgrid(*[np.arange(_SIDE, dtype=np.float32)] * 2))
_OUTLIER = 0.3  # in a view's contrast; a blink or a glint should not steer the fit

# Every other pixel about the nose tip. Lengths from here on are in eye distances.
_ROWS, _COLUMNS = np.array(
    [
        (row, column)
        for row in range(-25, 26)
        for column in range(-24, 25)
        if (row + column) % 2 == 0 and np.hypot(row, column) < 25
    ]
).T
_X, _Y = np.array([_COLUMNS, _ROWS], np.float32) / _EYE_DISTANCE
_INNER_FACE = (0.72, 0.95)  # any wider, and the scene behind a cut-out would move in it
_NOSE = np.exp(-((_X / 0.2) ** 2) - ((_Y + 0.15) / 0.3) ** 2)
_SMOOTH = np.array([np.ones_like(_X), _X, _Y, -(_X**2), -2 * _X * _Y, -(_Y**2)])
_FOLD_ANGLES = np.radians([-67, -45, -27, -12, 0, 12, 27, 45, 67, 90])[:, None, None]
_ACROSS_FOLD = (np.cos(_FOLD_ANGLES) * _X + np.sin(_FOLD_ANGLES) * _Y) / 0.14
_FOLDS = np.maximum(0, 1 - abs(_ACROSS_FOLD - np.arange(-4, 5)[:, None])).astype(np.float32)


class View(NamedTuple):
    """A face, upright and at one size, with the lighting taken out."""

    texture: Floats
    nose: Floats
    """In eye distances from the centre."""


class Step(NamedTuple):
    """Travel is sideways, in eye distances, and positive to the picture's right."""

    parallax: Floats
    """The nose's own travel, for each direction of fold."""
    bulge: Floats
    """(2, 2): how far the middle of the face outran its rim, as a quadratic form in x and y."""
    mismatch: float
    """The share of the picture that no motion explains: 0 for the same, 1 for unrelated."""


def view_of(pixels: Pixels, face: Face) -> View:
    places = _TEMPLATE[EYES_AND_MOUTH] * _EYE_DISTANCE + _SIDE / 2
    upright = similarity(face.landmarks[EYES_AND_MOUTH], places)
    crop = warp(pixels, upright, _SIDE, cv2.BORDER_REPLICATE)
    grey = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (5, 5), 0.8) - cv2.GaussianBlur(grey, (13, 13), 3)
    energy = np.square(detail, dtype=np.float32)
    floor = 0.5 * energy[16:48, 16:48].mean() + 0.1  # or the noise on smooth skin would count
    nose = (upright @ (*face.landmarks[2], 1) - _SIDE / 2) / _EYE_DISTANCE
    return View(detail / np.sqrt(cv2.blur(energy, (15, 15)) + floor), nose.astype(np.float32))


def measure_step(before: View, after: View) -> Step:
    flow = _flow(before, after)
    landed = _PLACES + flow
    moved = cv2.remap(after.texture, landed[..., 0], landed[..., 1], cv2.INTER_CUBIC)
    slopes = np.gradient((moved + before.texture) / 2)

    column, row = np.round(before.nose * _EYE_DISTANCE + _SIDE / 2).astype(int)
    at = np.clip(_ROWS + row, 0, _SIDE - 1) * _SIDE + np.clip(_COLUMNS + column, 0, _SIDE - 1)
    x, y = _X + before.nose[0] / 2, _Y + before.nose[1]
    inner = np.hypot(x / _INNER_FACE[0], y / _INNER_FACE[1]) < 1
    first, second, down, across = (
        picture.take(at) * inner for picture in (before.texture, moved, *slopes)
    )
    error = first - second
    mismatch = error @ error / (first @ first + second @ second + 1e-6)

    # Flow blurs over the nose, so it is only the starting point: the fit is to the pixels.
    sideways, downwards = flow.reshape(-1, 2)[at].T
    change = (across * sideways + down * downwards + error) / _EYE_DISTANCE
    trust = 1 / np.sqrt(1 + (error / _OUTLIER) ** 2)
    return Step(*_fit(across * trust, down * trust, change * trust), float(mismatch))


def _flow(before: View, after: View) -> Floats:
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(0)
    first, second = (
        np.clip(view.texture * 50 + 128, 0, 255).astype(np.uint8) for view in (before, after)
    )
    flow = finder.calc(first, second, None)  # type: ignore[call-overload]
    return np.asarray(cv2.GaussianBlur(flow, (5, 5), 0), np.float32)


def _fit(across: Floats, down: Floats, change: Floats) -> tuple[Floats, Floats]:
    """Least squares for `change = across × sideways travel + down × downward travel`."""
    terms = np.vstack([_SMOOTH * down, _SMOOTH * across, _NOSE * across, change])
    products = terms @ terms.T + 1e-4 * np.eye(len(terms))
    wide, skew, tall = np.linalg.solve(products[:-2, :-2], products[:-2, -1])[-3:]

    folds = np.concatenate([_FOLDS * across, _FOLDS * down], axis=1)
    shared = folds @ terms.T
    own = folds @ folds.transpose(0, 2, 1) + 0.01 * np.eye(folds.shape[1])
    unfolded = products - shared.transpose(0, 2, 1) @ np.linalg.solve(own, shared)
    parallax = np.linalg.solve(unfolded[:, :-1, :-1], unfolded[:, :-1, -1:])[:, -1, 0]
    return parallax, np.array([[wide, skew], [skew, tall]])
