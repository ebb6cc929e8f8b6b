"""Frames that are no picture, as a loose ribbon cable or a broken stream gives."""

from collections.abc import Iterable, Iterator

import numpy as np

from edge.recognition.arrays import Pixels
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import CameraError

_PATIENCE_SECONDS = 2.0
_SMALLEST_SIDE = 32
_STATIC = 50  # grey levels between neighbours: 85 in pure noise, under 30 at the highest gain


def without_garbage(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A few are skipped. When there is nothing else, the camera has failed."""
    since = None
    for frame in frames:
        if _is_picture(frame.pixels):
            since = None
            yield frame
        elif since is None:
            since = frame.time
        elif frame.time - since > _PATIENCE_SECONDS:
            raise CameraError("the camera sends garbage in place of pictures. Check its cable.")


def _is_picture(pixels: Pixels) -> bool:
    shape = np.shape(pixels)
    if shape[2:] != (3,) or min(shape[:2]) < _SMALLEST_SIDE or pixels.dtype != np.uint8:
        return False
    step = max(shape[:2]) // 16
    pairs = pixels[::step, :-1:step, 1].astype(np.int16) - pixels[::step, 1::step, 1]
    return bool(np.abs(pairs).mean() < _STATIC)
