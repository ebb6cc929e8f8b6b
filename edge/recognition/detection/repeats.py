"""Telling a new picture of a face from an old one that is shown again.

Equal pixels are not the test, because a network camera encodes its frozen picture afresh, and may
draw a clock on it. Only the face is compared. It is new if it has moved or changed by more than
compression can explain, or if it carries a sensor's noise.
"""

import itertools
import math
from collections import deque

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.face import Face

_SIDE = 48
_REMEMBERED = 8
_LEFT_ITS_PLACE = 0.25  # face widths
_SHIFT = 0.1  # pixels of the `_SIDE`-pixel view
_CHANGE = 5.0  # grey levels, root mean square
_NOISY_FRAMES = 3
_NOISY_SHARE = 0.5
_NOISE_EVENNESS = 0.8


class Repeats:
    """One per tracked face."""

    def __init__(self) -> None:
        self.changed_at = -math.inf
        """When the face was last new."""
        self._place: Face | None = None
        self._views: deque[Floats] = deque(maxlen=_REMEMBERED)
        self._samples: deque[Floats] = deque(maxlen=_NOISY_FRAMES)

    def is_new(self, frame: Frame, face: Face) -> bool:
        if frame.is_stale:
            return False
        if frame.is_footage and not self._has_changed(frame.pixels, face):
            return False
        self.changed_at = frame.time
        return True

    def _has_changed(self, pixels: Pixels, face: Face) -> bool:
        # The cut stays where it is: following the detector's jitter would look like movement.
        if self._place is None or face.distance_to(self._place) > _LEFT_ITS_PLACE:
            self._place = face
            self._views.clear()
            self._samples.clear()
        grey = _cut(pixels, self._place)
        step = max(1, len(grey) // _SIDE)
        self._samples.append(grey[::step, ::step].astype(np.float32))
        view = _view(grey)
        changed = all(_differs(view, earlier) for earlier in self._views)
        if changed:
            self._views.append(view)
        return changed or _is_sensor_noise(self._samples)


def _cut(pixels: Pixels, face: Face) -> Pixels:
    """The middle of the face, in grey."""
    size = pixels.shape[1::-1]
    left, top = np.clip(face.centre - 0.4 * face.width, 0, np.subtract(size, 1)).astype(int)
    side = max(1, round(0.8 * face.width))
    return cv2.cvtColor(pixels[top : top + side, left : left + side], cv2.COLOR_BGR2GRAY)


def _view(grey: Pixels) -> Floats:
    small = cv2.resize(grey.astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(small, (0, 0), 1), np.float32)


def _differs(view: Floats, earlier: Floats) -> bool:
    """A shift d changes a picture by its gradient · d, which compression's errors hardly do."""
    change = (view - earlier).ravel()
    if change.std() > _CHANGE:
        return True
    gradient = np.reshape(np.gradient((view + earlier) / 2), (2, -1))
    shift = np.linalg.solve(gradient @ gradient.T + np.eye(2), gradient @ change)
    return bool(np.hypot(*shift) > _SHIFT)


def _is_sensor_noise(samples: deque[Floats]) -> bool:
    """Noise is drawn anew for each frame, so any two frames differ widely and by as much."""
    if len(samples) < _NOISY_FRAMES:
        return False
    changes = [one - other for one, other in itertools.combinations(samples, 2)]
    sizes = [float(change.std()) for change in changes]
    widely = all(np.count_nonzero(change) > _NOISY_SHARE * change.size for change in changes)
    return widely and min(sizes) > _NOISE_EVENNESS * max(sizes)
