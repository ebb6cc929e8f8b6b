"""Noticing change, so that an empty porch costs next to nothing."""

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels
from edge.recognition.detection.detect import shrink

_THUMBNAIL = (40, 30)
_LIGHT_SPREAD = (11, 11)  # cells; the smallest face that counts is three
_RELIT = 1.5  # any more, and the light may have brought out a face that was there all along
_DARK = 50
_BLACK, _WHITE = 20, 250  # some cameras send black as 16
_CHANGE = 10  # grey levels in one cell; averaging leaves sensor noise well below it


class Motion:
    def __init__(self) -> None:
        self._before: tuple[Floats, Floats] | None = None

    def changed(self, pixels: Pixels) -> bool:
        """Since the last change, not the last frame, so that a slow arrival adds up."""
        now = shrink(cv2.resize(pixels, (160, 120)), *_THUMBNAIL).astype(np.float32)
        light = np.asarray(cv2.blur(now, _LIGHT_SPREAD) + 1, np.float32)
        if self._before is not None:
            # A cloud, a flickering lamp or the camera's exposure changes wide areas alike.
            before, light_before = self._before
            gain = (light / light_before).clip(1 / _RELIT, _RELIT)
            if cv2.norm(now, np.minimum(before * gain, 255), cv2.NORM_INF) < _CHANGE:
                return False
        self._before = now, light
        return True


def is_dark(pixels: Pixels) -> bool:
    return bool(pixels[::16, ::16].mean() < _DARK)


def is_blank(pixels: Pixels) -> bool:
    """All black or all white."""
    return not _BLACK < pixels[::16, ::16].mean() < _WHITE
