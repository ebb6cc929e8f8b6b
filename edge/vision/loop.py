"""The vision process's main loop: examine each frame, and report to the control process."""

import math
import os
import queue
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from edge.domain.errors import NoBundleError
from edge.domain.live_view import Capture
from edge.domain.verdict import Verdict
from edge.recognition.bundle.archive import damaged
from edge.recognition.camera.exposure import Exposure
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.motion import Motion, is_dark
from edge.recognition.detection.track import Track
from edge.recognition.enrolment.capture_session import CaptureSession
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.liveness_mode import for_real_pins
from edge.recognition.visit.watcher import Watcher
from edge.service.gallery_loader import load_gallery
from edge.system.heap import give_back_freed_memory
from edge.system.side_by_side import on_other_cores
from edge.vision.messages import (
    CancelCapture,
    Ended,
    Heartbeat,
    Job,
    Loaded,
    LookAgain,
    Ready,
    Report,
    Seen,
    Show,
    StartCapture,
    Stirred,
)
from edge.vision.monitor import PictureMonitor
from edge.vision.refusal_portraits import PortraitTaker
from edge.vision.viewfinder import Viewfinder

News = Judge | LookAgain | Show | StartCapture | CancelCapture | Exception
"""What the thread that follows the orders hands to the one that watches."""

_HEARTBEAT_SECONDS = 0.5
_START = on_other_cores()


def load_judge(job: Job) -> Judge:
    path = Path(os.fsdecode(job.encoded_bundle_path))
    if not path.exists():
        raise NoBundleError
    bundle = load_gallery(path)
    if job.real_pins:
        bundle = replace(bundle, manifest=for_real_pins(bundle.manifest))
    judge = Judge(bundle, job.faces, _START, infrared=job.camera.infrared)
    try:
        judge.rehearse()  # or the first visitor would wait for the networks to warm up
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise damaged(path, f"its networks do not run ({error})") from error
    give_back_freed_memory()
    return judge


class VisionLoop:
    def __init__(self, job: Job, judge: Judge, news: queue.SimpleQueue[News]) -> None:
        self._job = job
        self._news = news
        self._watcher = Watcher(judge, snapshots=True)
        self._until = -math.inf if job.on_request else math.inf
        self._judge = judge
        self._motion = Motion()
        self._viewfinder = Viewfinder()
        self._portraits = PortraitTaker()
        self._session: CaptureSession | None = None
        self._monitor = PictureMonitor(job.source, job.camera.rotation)
        self._asking: list[Track] = []
        """The faces near the door in the last frame that was examined, widest first."""
        self.exposure = Exposure()

    def reports(self, frames: Iterable[Frame]) -> Iterator[Report]:
        beat_at = -math.inf
        for count, frame in enumerate(frames):
            if count == 0:
                yield Ready()
            yield from self._catch_up(frame.time)
            if change := self._monitor.check(frame, self._asking):
                yield change
            yield from self._examine(frame)
            self._portraits.forget_leavers(frame.time)
            if self._viewfinder.is_due(frame):
                posing = self._session.in_view if self._session else []
                faces = [(track.face, None, None) for track in posing]
                yield self._viewfinder.view(frame, faces or self._watcher.faces())
            if frame.time >= beat_at:
                beat_at = frame.time + _HEARTBEAT_SECONDS
                yield Heartbeat()
        yield from self._seen(self._watcher.finish())
        yield Ended()

    def _examine(self, frame: Frame) -> Iterator[Report]:
        if self._session:
            yield (capture := self._session.see(frame))
            if in_view := self._session.in_view:
                self._watcher.nobody_left(frame.time)
            self._session = None if capture.done else self._session
        elif frame.time <= self._until:
            yield from self._seen(self._watcher.see(frame))
            in_view = self._watcher.tracks()
        else:
            yield from self._seen(self._watcher.finish())
            self.exposure.meter(frame, None)
            return
        self._asking = [t for t in in_view if not self._judge.not_asking(t.frame, t.face)]
        self._portraits.follow(self._asking)
        self.exposure.meter(frame, self._asking[0].face.box if self._asking else None)
        self._monitor.orientation.see(frame, self._judge.detector)
        if self._job.has_lamp and self._stirs(frame):
            yield Stirred()

    def _seen(self, verdicts: Iterable[Verdict]) -> Iterator[Seen]:
        """Openings first, so that none waits for someone else's portrait."""
        for verdict in sorted(verdicts, key=lambda verdict: verdict.person is None):
            yield self._portraits.report(verdict, self._judge)

    def _catch_up(self, now: float) -> Iterator[Report]:
        while not self._news.empty():
            match self._news.get():
                case Judge() as judge:
                    self._judge = judge
                    self._watcher.adopt(judge, now)
                    give_back_freed_memory()
                    yield from (Loaded(judge.manifest), Ready())
                case LookAgain(until):
                    self._watcher.look_again()
                    self._until = max(self._until, until)
                case Show(until):
                    self._viewfinder.wanted_until = until
                case StartCapture():
                    self._session = CaptureSession(self._judge, now)
                    yield from self._seen(self._watcher.finish())
                case CancelCapture():
                    self._session = None
                    yield Capture("the capture was cancelled", 1, done=True)
                case Exception() as error:
                    raise error

    def _stirs(self, frame: Frame) -> bool:
        return is_dark(frame.pixels) and (
            self._job.on_request or self._motion.changed(frame.pixels)
        )
