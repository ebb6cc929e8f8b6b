"""A video file or a photo, played as if it were a camera."""

import time
from collections.abc import Iterator
from dataclasses import replace

from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import CameraError, VideoFile
from edge.system.errors import UnreadableError

_PHOTO_FRAMES = 16
_PHOTO_PERIOD = 1 / 15
_LONGEST_GAP = 1.0


def play(video: VideoFile) -> Iterator[Frame]:
    """Each frame when it is due, stamped as a camera would stamp it."""
    start = None
    try:
        for frame in _without_gaps(read_frames(video.path)):
            if start is None:
                start = time.monotonic() - frame.time
            time.sleep(max(0, start + frame.time - time.monotonic()))
            yield replace(frame, time=time.monotonic())
    except UnreadableError as error:
        raise CameraError(f"cannot play {video.path}: {error}.") from error


def _without_gaps(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Hold a photo up for a second, and repeat a slide that would pass for a stalled camera."""
    first = shown = next(frames)
    yield first
    for frame in frames:
        while frame.time - shown.time > _LONGEST_GAP:
            shown = replace(shown, time=shown.time + _LONGEST_GAP)
            yield shown
        shown = frame
        yield shown
    if shown is first:
        for count in range(1, _PHOTO_FRAMES):
            yield Frame(first.pixels, first.time + count * _PHOTO_PERIOD, is_held=True)
