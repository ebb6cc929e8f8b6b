"""Which way up a face is.

YuNet finds many upturned faces, and gives them upright landmarks. Only its confidence tells: it is
higher when the picture is turned so that the face is upright.
"""

import cv2
import numpy as np

from edge.recognition.arrays import Pixels
from edge.recognition.camera.geometry import rotated
from edge.recognition.detection.align import warp
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.face import Face
from edge.system.settings.camera import Rotation

ROTATIONS: tuple[Rotation, ...] = (0, 90, 180, 270)

_SURELY_UPRIGHT = 0.915
_LIKELY_UPRIGHT = 0.85
_LEAD = 0.02
_MIN_WIDTH = 0.07  # of the picture's longer side
_CLOSE_UP_SIDE, _CLOSE_UP_FACE = 128, 104


def upright_rotation(detector: Detector, pixels: Pixels) -> Rotation | None:
    """The clockwise rotation that makes a picture's faces upright. None if no face shows it."""
    min_width = _MIN_WIDTH * max(pixels.shape[:2])
    confidences: dict[Rotation, float] = {}
    for turn in ROTATIONS:
        faces = detector.find(rotated(pixels, turn), min_width)
        confidences[turn] = max((face.confidence for face in faces), default=0)
        if confidences[0] >= _SURELY_UPRIGHT:
            return 0
    best, second, *_ = sorted(confidences, key=lambda turn: -confidences[turn])
    return best if _beats(confidences[best], confidences[second]) else None


def is_upturned(detector: Detector, pixels: Pixels, face: Face) -> bool:
    """Whether a face from `Detector.close_up` or `find` is really upside down or sideways.

    Free for most upright faces, and otherwise one to four passes of the detector on a small crop.
    """
    if face.confidence >= _SURELY_UPRIGHT:
        return False
    zoom = _CLOSE_UP_FACE / max(face.width, face.height)
    to_close_up = np.column_stack([zoom * np.eye(2), _CLOSE_UP_SIDE / 2 - zoom * face.centre])
    close_up = warp(pixels, to_close_up, _CLOSE_UP_SIDE, cv2.BORDER_CONSTANT)
    as_it_is = _confidence(detector, close_up)
    return as_it_is < _SURELY_UPRIGHT and any(
        _beats(_confidence(detector, rotated(close_up, turn)), as_it_is) for turn in (180, 90, 270)
    )


def _beats(confidence: float, other: float) -> bool:
    return bool(confidence >= max(_LIKELY_UPRIGHT, other + _LEAD))


def _confidence(detector: Detector, close_up: Pixels) -> float:
    """In the face at its middle."""
    return max(
        (
            float(face.confidence)
            for face in detector.search(close_up, 1)
            if np.hypot(*(face.centre - _CLOSE_UP_SIDE / 2)) < 0.4 * _CLOSE_UP_FACE
        ),
        default=0,
    )
