"""Plain changes to a photo of a face. They are drawn otherwise than those that shaped the model."""

from collections.abc import Callable

import cv2
import numpy as np

from edge.recognition.arrays import Pixels
from edge.recognition.detection.face import Face

Disguise = Callable[[Pixels, Face], Pixels]


def mask(pixels: Pixels, face: Face) -> Pixels:
    """A pale blue polygon over the nose and the mouth."""
    eyes, nose, mouth = face.landmarks[:2].mean(0), face.landmarks[2], face.landmarks[3:].mean(0)
    right = _eye_distance(face) * np.array([(1, -0.05), (0.85, 0.3), (0.3, 0.8)])
    anchors = np.array([nose, mouth, mouth])
    outline = np.vstack([(eyes + nose) / 2, anchors + right, (anchors + right * (-1, 1))[::-1]])
    return np.asarray(cv2.fillPoly(pixels.copy(), [outline.astype(np.int32)], (220, 190, 150)))


def sunglasses(pixels: Pixels, face: Face) -> Pixels:
    drawn, lens = pixels.copy(), _eye_distance(face) * np.array([0.85, 0.6])
    for eye in face.landmarks[:2]:
        cv2.ellipse(drawn, (eye.tolist(), lens.tolist(), 0), (15, 15, 15), cv2.FILLED)
    left, right = face.landmarks[:2].astype(int).tolist()
    return np.asarray(cv2.line(drawn, left, right, (15, 15, 15), max(int(lens[1] / 7), 1)))


def dim(pixels: Pixels, face: Face) -> Pixels:
    noise = np.random.default_rng(0).normal(0, 3, pixels.shape)
    return np.asarray(np.clip(0.2 * pixels + noise, 0, 255), np.uint8)


def squashed(pixels: Pixels, face: Face) -> Pixels:
    """Pixels that are not square, in a file that does not say so."""
    return cv2.resize(pixels, None, fx=11 / 16, fy=1, interpolation=cv2.INTER_AREA)


def compressed(pixels: Pixels, face: Face) -> Pixels:
    """A face 70 pixels wide, at JPEG quality 8."""
    zoom = min(1, 70 / face.width)
    small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 8))
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def upside_down(pixels: Pixels, face: Face) -> Pixels:
    return np.ascontiguousarray(pixels[::-1, ::-1])


def _eye_distance(face: Face) -> float:
    return float(np.hypot(*(face.landmarks[1] - face.landmarks[0])))
