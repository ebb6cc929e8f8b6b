"""Frames in, reports out."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from edge.camera.frame import Frame
from edge.vision.messages import Ended, Heartbeat, Ready, Report, Seen
from edge.visit.verdict import Verdict


class Judge(Protocol):
    def see(self, frame: Frame) -> list[Verdict]: ...

    def finish(self) -> list[Verdict]: ...


def watch(frames: Iterable[Frame], judge: Judge) -> Iterator[Report]:
    for count, frame in enumerate(frames):
        if count == 0:
            yield Ready()
        yield from map(Seen, judge.see(frame))
        yield Heartbeat()
    yield from map(Seen, judge.finish())
    yield Ended()
