"""Metering on the face. Left to itself, a camera exposes for the bright street behind it."""

import math

import numpy as np

from edge.recognition.camera.frame import Frame

_DIM, _TARGET, _BRIGHT = 80, 120, 190  # grey levels of a face
_GAMMA = 2.2
_LOWEST, _HIGHEST = -2.0, 3.0
_LARGEST_STEP = 1.0
_SETTLE_SECONDS = 0.4  # the camera takes several frames to follow
_HOLD_SECONDS = 5.0


class Exposure:
    def __init__(self) -> None:
        self.stops = 0.0
        """What the camera should add to its own exposure. Its thread reads this."""
        self._changed_at = self._seen_at = -math.inf

    def meter(self, frame: Frame, box: tuple[int, int, int, int] | None) -> None:
        """`box` is the left, top, width and height of the nearest face."""
        if box is None:
            if frame.time - self._seen_at > _HOLD_SECONDS:
                self.stops = 0.0
            return
        self._seen_at = frame.time
        if frame.is_stale or frame.time - self._changed_at < _SETTLE_SECONDS:
            return
        level = _level(frame, box)
        # A face that is as dim as the rest is at the camera's limit. Asking for more would only
        # dazzle the camera when the lamp comes on.
        is_backlit = level < _DIM and 1.2 * level < frame.pixels[::16, ::16].mean()
        if is_backlit or level > _BRIGHT:
            step = np.clip(_GAMMA * math.log2(_TARGET / level), -_LARGEST_STEP, _LARGEST_STEP)
            self.stops = float(np.clip(self.stops + step, _LOWEST, _HIGHEST))
            self._changed_at = frame.time


def _level(frame: Frame, box: tuple[int, int, int, int]) -> float:
    """Of the middle of the box, which holds no background."""
    left, top, width, height = box
    rows = slice(max(top + height // 4, 0), max(top + 3 * height // 4, 0))
    columns = slice(max(left + width // 4, 0), max(left + 3 * width // 4, 0))
    middle = frame.pixels[rows, columns]
    return max(float(middle.mean()), 1) if middle.size else _TARGET
