"""How far the nose moved between two views of a face, beyond what a sheet of paper could do."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.faces.align import CHIP_LANDMARKS, similarity, warp
from edge.faces.face import Face

_SIDE = 64
_EYE_DISTANCE = 26
_EYES_AND_MOUTH = [0, 1, 3, 4]
_TEMPLATE = (CHIP_LANDMARKS - CHIP_LANDMARKS[2]) / (CHIP_LANDMARKS[1, 0] - CHIP_LANDMARKS[0, 0])
_PIXELS = np.dstack(np.meshgrid(*[np.arange(_SIDE, dtype=np.float32)] * 2))

# In eye distances, across and down.
_INNER_FACE = (0.72, 0.95)
_NOSE = (0.22, 0.26)
_CREASE_ANGLES = np.radians([-60, -35, -15, 0, 15, 35, 60, 90])
_CREASE_NORMALS = np.float32([np.cos(_CREASE_ANGLES), np.sin(_CREASE_ANGLES)]).T


class View(NamedTuple):
    """A face, upright and at one size, with the lighting taken out."""

    texture: Floats
    nose: Floats
    """In eye distances from the centre."""


class Step(NamedTuple):
    parallax: Floats
    """The nose's own sideways travel in eye distances, for each way that a sheet may be creased."""
    mismatch: float
    """The share of the picture that motion does not explain."""


def view_of(pixels: Pixels, face: Face) -> View:
    places = _TEMPLATE[_EYES_AND_MOUTH] * _EYE_DISTANCE + _SIDE / 2
    upright = similarity(face.landmarks[_EYES_AND_MOUTH], places)
    crop = warp(pixels, upright, _SIDE, cv2.BORDER_REPLICATE)
    grey = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (5, 5), 0.8) - cv2.GaussianBlur(grey, (13, 13), 3)
    contrast = np.sqrt(
        cv2.blur(detail**2, (15, 15)) + 0.5 * np.mean(detail[16:48, 16:48] ** 2) + 0.1
    )
    nose = (upright @ (*face.landmarks[2], 1) - _SIDE / 2) / _EYE_DISTANCE
    return View(detail / contrast, nose.astype(np.float32))


def measure_step(before: View, after: View) -> Step:
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(0)
    first, second = (
        np.clip(v.texture * 50 + 128, 0, 255).astype(np.uint8) for v in (before, after)
    )
    flow = cv2.GaussianBlur(finder.calc(first, second, None), (5, 5), 0)
    moved = cv2.remap(after.texture, _PIXELS + flow, None, cv2.INTER_CUBIC)
    down, across = np.gradient((moved + before.texture) / 2)
    x, y = (_PIXELS.transpose(2, 0, 1) - _SIDE / 2) / _EYE_DISTANCE
    inner = ((x - before.nose[0] / 2) / _INNER_FACE[0]) ** 2 + (y / _INNER_FACE[1]) ** 2 < 1
    x, y = x[inner] - before.nose[0], y[inner] - before.nose[1]
    across, down, error = across[inner], down[inner], (before.texture - moved)[inner]
    seen = across * flow[inner][:, 0] + down * flow[inner][:, 1] + error
    smooth = np.array([np.ones_like(x), x, y, x * x, x * y, y * y])
    sheet = np.vstack([smooth * across, smooth * down])
    creases = np.exp(-((_CREASE_NORMALS @ [x / _NOSE[0], y / _NOSE[1]]) ** 2)) * across
    nose = np.exp(-((x / _NOSE[0]) ** 2) - (y / _NOSE[1]) ** 2) * across
    rest = np.vstack([seen, nose, creases])
    rest -= np.linalg.solve(sheet @ sheet.T + 1e-3 * np.eye(12), sheet @ rest.T).T @ sheet
    gram = rest @ rest.T
    share = gram[1, 2:] / (gram.diagonal()[2:] + 1e-3)
    parallax = (gram[0, 1] - share * gram[0, 2:]) / (gram[1, 1] - share * gram[1, 2:] + 1e-3)
    mismatch = np.mean(error**2) / (np.mean(before.texture[inner] ** 2 + moved[inner] ** 2) + 1e-6)
    return Step(parallax / _EYE_DISTANCE, float(mismatch))
