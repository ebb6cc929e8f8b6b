"""Turning a picture, and making its pixels square: many network cameras store it squeezed."""

import cv2

from edge.recognition.arrays import Pixels
from edge.system.settings.camera import Rotation

_MOST = 4  # no real format squeezes further, so such a header is damaged
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def rotated(pixels: Pixels, clockwise: Rotation) -> Pixels:
    return cv2.rotate(pixels, _TURNS[clockwise]) if clockwise else pixels


def pixel_aspect(across: float, down: float, *, turned: bool = False) -> float:
    """A pixel's width over its height, or 1 if the header gives none.

    `turned` says that the picture has had a quarter turn since the header described it.
    """
    if not 0 < across < _MOST * down < _MOST**2 * across:
        return 1
    return down / across if turned else across / down


def video_pixel_aspect(video: cv2.VideoCapture) -> float:
    turned = video.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90  # OpenCV turns each frame
    across, down = video.get(cv2.CAP_PROP_SAR_NUM), video.get(cv2.CAP_PROP_SAR_DEN)
    return pixel_aspect(across, down, turned=turned)


def with_square_pixels(pixels: Pixels, aspect: float) -> Pixels:
    """The squeezed side is stretched, so that no detail is lost."""
    height, width = pixels.shape[:2]
    size = round(width * max(aspect, 1)), round(height / min(aspect, 1))
    if size == (width, height):
        return pixels
    return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
