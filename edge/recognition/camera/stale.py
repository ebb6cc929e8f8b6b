"""Marking the frames that a camera has sent before, as a hung driver or sensor does."""

import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import PiCamera, Source, UsbCamera

DRIVER_BUFFERS = 8
"""More than a driver holds: V4L2 under OpenCV has four."""

_REMEMBERED = 256
_STEP = 7  # pixels; prime to the blocks of every codec


def has_sensor_noise(source: Source) -> bool:
    """In every frame. A compressed stream of a still scene repeats itself between key frames."""
    return isinstance(source, PiCamera | UsbCamera)


def frozen_after(source: Source) -> float:
    """Seconds without a new picture."""
    return 5.0 if has_sensor_noise(source) else 300.0


def frozen_cause(source: Source) -> str:
    return f"the picture from {source} is frozen. Check its cable, or switch it off and on."


def mark_stale(frames: Iterable[Frame], warm_up: int) -> Iterator[Frame]:
    """The first `warm_up` are stale too: old buffers look new until they come round again."""
    seen: deque[int] = deque(maxlen=_REMEMBERED)
    for count, frame in enumerate(frames):
        digest = zlib.crc32(frame.pixels[::_STEP, ::_STEP, 1].tobytes())
        if not (is_repeat := digest in seen):
            seen.append(digest)
        is_stale = frame.is_footage and (is_repeat or count < warm_up)
        yield replace(frame, is_stale=is_stale)
