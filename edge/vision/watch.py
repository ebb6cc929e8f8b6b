"""Frames and orders in, reports out."""

import math
import os
import queue
from collections.abc import Iterable, Iterator
from pathlib import Path

from edge.bundle.contents import load_bundle
from edge.camera.frame import Frame
from edge.faces.motion import Motion, is_dark
from edge.vision.messages import (
    Ended,
    Heartbeat,
    Job,
    Loaded,
    LookAgain,
    Ready,
    Report,
    Seen,
    Stirred,
)
from edge.visit.judge import Judge
from edge.visit.watcher import Watcher

News = Judge | LookAgain | Exception
"""What the thread that follows the orders hands to the one that watches."""


def load_judge(job: Job) -> Judge:
    return Judge(load_bundle(Path(os.fsdecode(job.encoded_bundle_path))), job.faces)


class Watch:
    def __init__(self, job: Job, judge: Judge, news: queue.SimpleQueue[News]) -> None:
        self._job = job
        self._news = news
        self._watcher = Watcher(judge, snapshots=job.snapshots)
        self._until = -math.inf if job.on_request else math.inf
        self._motion = Motion()

    def reports(self, frames: Iterable[Frame]) -> Iterator[Report]:
        for count, frame in enumerate(frames):
            if count == 0:
                yield Ready()
            yield from self._catch_up()
            if frame.time <= self._until:
                yield from map(Seen, self._watcher.see(frame))
                if self._job.has_lamp and self._stirs(frame):
                    yield Stirred()
            else:
                yield from map(Seen, self._watcher.finish())
            yield Heartbeat()
        yield from map(Seen, self._watcher.finish())
        yield Ended()

    def _catch_up(self) -> Iterator[Report]:
        while not self._news.empty():
            match self._news.get():
                case Judge() as judge:
                    self._watcher = Watcher(judge, snapshots=self._job.snapshots)
                    yield from (Loaded(judge.manifest), Ready())
                case LookAgain(until):
                    self._watcher.look_again()
                    self._until = max(self._until, until)
                case Exception() as error:
                    raise error

    def _stirs(self, frame: Frame) -> bool:
        return is_dark(frame.pixels) and (
            self._job.on_request or self._motion.changed(frame.pixels)
        )
