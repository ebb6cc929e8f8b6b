"""Noticing change, so that an empty porch costs next to nothing."""

import cv2

from edge.arrays import Pixels
from edge.faces.detect import shrink

_THUMBNAIL = (40, 30)
_DARK = 50
_CHANGE = 10  # grey levels in one cell; averaging leaves sensor noise well below it


class Motion:
    def __init__(self) -> None:
        self._before: Pixels | None = None

    def changed(self, pixels: Pixels) -> bool:
        """Since the last change, not the last frame, so that a slow arrival adds up."""
        now = shrink(cv2.resize(pixels, (160, 120)), *_THUMBNAIL)
        if self._before is not None and cv2.norm(now, self._before, cv2.NORM_INF) < _CHANGE:
            return False
        self._before = now
        return True


def is_dark(pixels: Pixels) -> bool:
    return bool(pixels[::16, ::16].mean() < _DARK)
