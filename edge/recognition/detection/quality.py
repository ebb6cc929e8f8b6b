"""What is wrong with a picture of a face. Poor pictures of different people look alike."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Pixels
from edge.recognition.detection.align import (
    CHIP_EYE_DISTANCE,
    CHIP_LANDMARKS,
    EYES_AND_MOUTH,
    similarity,
)
from edge.recognition.detection.face import Face

INNER_FACE = np.s_[25:125, 30:120]
"""The part of a chip that holds no background."""


# The stranger rate is calibrated up to about these limits, and unknown past them.
MIN_FACE_PIXELS = 32
_MAX_TURN = 0.4  # nearly every face within 30° passes
_MAX_NOD = 0.22
_MAX_DARK = 2.0
_MAX_BLUR = 1.1
# From here on, residents are refused markedly more often.
_POOR_TURN = 0.36
_POOR_DARK = 1.5
_POOR_BLUR = 0.5


class Flaws(NamedTuple):
    """Each is 0 for a good picture, and about 1 for a poor one."""

    grey: float
    blur: float
    small: float
    dark: float
    shadow: float
    turn: float
    doubt: float
    """The detector's. It rises when the face is covered."""

    @property
    def too_poor(self) -> Reason | None:
        if self.dark > _MAX_DARK:
            return Reason.TOO_DARK
        return Reason.BLURRED if self.blur > _MAX_BLUR else None

    @property
    def poor(self) -> Reason | None:
        if self.dark > _POOR_DARK:
            return Reason.TOO_DARK
        return Reason.BLURRED if self.blur > _POOR_BLUR else None


def nose_offset(face: Face) -> tuple[float, float]:
    """How far the nose is from its usual place, sideways and down, in eye distances."""
    upright = similarity(face.landmarks[EYES_AND_MOUTH], CHIP_LANDMARKS[EYES_AND_MOUTH])
    sideways, down = (face.moved(upright).landmarks[2] - CHIP_LANDMARKS[2]) / CHIP_EYE_DISTANCE
    return float(sideways), float(down)


def badly_placed(face: Face) -> Reason | None:
    """Why this face cannot be judged, as far as its landmarks show."""
    if face.width < MIN_FACE_PIXELS:
        return Reason.TOO_FAR
    sideways, down = nose_offset(face)
    return Reason.TURNED_AWAY if abs(sideways) > _MAX_TURN or abs(down) > _MAX_NOD else None


def measure_flaws(chip: Pixels, face: Face) -> Flaws:
    inner = chip[INNER_FACE].astype(np.float32)
    luma = cv2.cvtColor(inner, cv2.COLOR_BGR2GRAY)
    level = float(luma.mean()) + 1
    fine, medium, coarse, broad = (cv2.GaussianBlur(luma, (0, 0), width) for width in (1, 2, 4, 8))
    softness = np.log(((coarse - broad).std() + 1e-3) / ((fine - medium).std() + 1e-6))
    colour = np.abs(inner[::3, ::3] - luma[::3, ::3, None]).mean() / level
    return Flaws(
        grey=max(0, 1 - float(colour) / 0.03),
        blur=max(0, float(softness) - 0.7),
        small=max(0, float(np.log(90 / face.width))),
        dark=max(0, float(np.log(100 / level))),
        shadow=2 * float((medium < 0.25 * np.percentile(medium[::3, ::3], 95)).mean()),
        turn=(nose_offset(face)[0] / _POOR_TURN) ** 2,
        doubt=max(0, 0.93 - float(face.confidence)) * 4,
    )
