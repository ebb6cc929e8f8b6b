"""Telling a new picture of a face from an old one that is shown again.

Equal pixels are not the test, because a network camera encodes its frozen picture afresh, and may
draw a clock on it. Only the face is compared. It is new if it has moved or changed by more than
compression can explain, or if it carries a sensor's noise.
"""

import itertools
from collections import deque

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.face import Face

_SIDE = 48
_REMEMBERED = 8
_LEFT_ITS_PLACE = 0.25  # face widths
_SHIFT, _LARGE_SHIFT = 0.1, 0.4  # pixels of the `_SIDE`-pixel view
_SHIFT_SHARE = 0.2  # of the change, that a small shift must explain
_CHANGE = 5.0  # grey levels, root mean square
_NOISY_FRAMES = 4
_NOISY_SHARE = 0.5
_NOISE_EVENNESS = 0.9
_NOISE_AT_EDGES = 1.6


class Repeats:
    """One per tracked face."""

    def __init__(self) -> None:
        self._new_at: float | None = None
        self._place: Face | None = None
        self._views: deque[Floats] = deque(maxlen=_REMEMBERED)
        self._samples: deque[Floats] = deque(maxlen=_NOISY_FRAMES)

    def is_new(self, frame: Frame, face: Face) -> bool:
        # A stale frame is remembered too, or its next encoding would pass for new.
        changed = not frame.is_footage or self._has_changed(frame.pixels, face)
        is_new = changed and not frame.is_stale
        if is_new or self._new_at is None:
            self._new_at = frame.time
        return is_new

    def unchanged_for(self, now: float) -> float:
        return 0 if self._new_at is None else now - self._new_at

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
    side = max(2, round(0.8 * face.width))
    left, top = np.clip(face.centre - side / 2, 0, np.maximum(np.subtract(size, side), 0)).astype(
        int
    )
    return cv2.cvtColor(pixels[top : top + side, left : left + side], cv2.COLOR_BGR2GRAY)


def _view(grey: Pixels) -> Floats:
    small = cv2.resize(grey.astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(small, (0, 0), 1), np.float32)


def _differs(view: Floats, earlier: Floats) -> bool:
    """A shift d changes a picture by its gradient · d, which compression's errors hardly do."""
    change = (view - earlier).ravel()
    change -= change.mean()
    if change.std() > _CHANGE:
        return True
    gradient = np.reshape(np.gradient((view + earlier) / 2), (2, -1))
    shift = np.linalg.solve(gradient @ gradient.T + np.eye(2), gradient @ change)
    explained = np.square(shift @ gradient).sum() > _SHIFT_SHARE * (change @ change)
    return bool(np.hypot(*shift) > (_SHIFT if explained else _LARGE_SHIFT))


def _is_sensor_noise(samples: deque[Floats]) -> bool:
    """Noise is drawn anew for each frame, so any two frames differ, everywhere and by as much.

    Compression's errors come in bursts, and gather at edges.
    """
    if len(samples) < _NOISY_FRAMES:
        return False
    changes = [one - other for one, other in itertools.combinations(samples, 2)]
    sizes = [float(change.std()) for change in changes]
    widely = all(np.count_nonzero(change) > _NOISY_SHARE * change.size for change in changes)
    if not (widely and min(sizes) > _NOISE_EVENNESS * max(sizes)):
        return False
    slope = np.hypot(*np.gradient(np.mean(samples, axis=0)))
    noise, at_edges = np.var(samples, axis=0), slope >= np.median(slope)
    return bool(noise[at_edges].sum() < _NOISE_AT_EDGES**2 * noise[~at_edges].sum())
