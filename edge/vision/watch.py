"""Frames in, reports out."""

from collections.abc import Iterable, Iterator

from edge.camera.frame import Frame
from edge.vision.messages import Ended, Heartbeat, Ready, Report, Seen
from edge.visit.watcher import Watcher


def watch(frames: Iterable[Frame], watcher: Watcher) -> Iterator[Report]:
    for count, frame in enumerate(frames):
        if count == 0:
            yield Ready()
        yield from map(Seen, watcher.see(frame))
        yield Heartbeat()
    yield from map(Seen, watcher.finish())
    yield Ended()
