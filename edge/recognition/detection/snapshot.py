"""Small pictures for the owner to look at."""

import cv2

from edge.recognition.arrays import Pixels
from edge.recognition.detection.align import cut_chip
from edge.recognition.detection.face import Face


def snapshot(pixels: Pixels, face: Face) -> bytes:
    """The face alone: whoever stands behind it could never be erased from a wider picture."""
    return as_jpeg(cut_chip(pixels, face.landmarks))


def as_jpeg(pixels: Pixels, quality: int = 80) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
