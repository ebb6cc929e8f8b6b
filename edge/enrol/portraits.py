"""Portraits: what the door keeps of someone who was added at it. Upright, and of the head alone."""

import cv2
import numpy as np

from edge.arrays import Pixels
from edge.faces.align import CHIP_LANDMARKS, CHIP_SIDE, similarity, warp
from edge.faces.detect import Detector
from edge.faces.face import Face
from edge.faces.snapshot import as_jpeg
from edge.match.sample import Sampler, Samples

_MARGIN = 0.4  # of a chip, on each side: enough for the detector, and for any network's own crop
_LARGEST_ZOOM = 1.3  # of a chip


def portrait(pixels: Pixels, face: Face) -> bytes:
    """Never enlarged, so a face that was small still counts as small when it is measured again."""
    to_chip = similarity(face.landmarks, CHIP_LANDMARKS + _MARGIN * CHIP_SIDE)
    zoom = min(_LARGEST_ZOOM, 1 / float(np.hypot(*to_chip[0, :2])))
    side = round((1 + 2 * _MARGIN) * CHIP_SIDE * zoom)
    return as_jpeg(warp(pixels, zoom * to_chip, side, cv2.BORDER_REPLICATE), quality=97)


def measure(jpeg: bytes, detector: Detector, sample: Sampler) -> Samples | None:
    """Of the face that the portrait was cut around, whoever else shows at its edge."""
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if pixels is None:
        return None
    zoom = len(pixels) / ((1 + 2 * _MARGIN) * CHIP_SIDE)
    landmarks = zoom * (CHIP_LANDMARKS + _MARGIN * CHIP_SIDE)
    rough = Face(landmarks.mean(axis=0), 0.8 * zoom * CHIP_SIDE, zoom * CHIP_SIDE, landmarks, 1)
    face = detector.close_up(pixels, rough)
    samples = face and sample(pixels, face)
    return samples if isinstance(samples, Samples) else None
