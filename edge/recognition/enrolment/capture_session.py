"""Guided capture: a few portraits of whoever stands at the door, each a little different."""

import math
from collections.abc import Callable
from typing import NamedTuple

from edge.domain.live_view import Capture
from edge.domain.verdict import Reason
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.align import cut_chip
from edge.recognition.detection.face import Face
from edge.recognition.detection.quality import measure_flaws, nose_offset
from edge.recognition.detection.track import Track, Tracker
from edge.recognition.enrolment.portraits import portrait
from edge.recognition.visit.judge import Judge

LONGEST_SECONDS = 25.0
_STEP_SECONDS = 2.5  # a turn that does not come is not waited for
_BETWEEN_SECONDS = 0.3
_AWAY_SECONDS = 0.6
_FROZEN_SECONDS = 2.0
_SLIGHT_TURN = 0.08
_FEWEST = 3
_BYSTANDER = 0.6  # of the sitter's width


class _Step(NamedTuple):
    hint: str
    portraits: int
    wanted: Callable[[float], bool]


_STEPS = (
    _Step("look at the camera", 3, lambda turn: True),
    _Step("turn your head a little to your left", 2, lambda turn: turn > _SLIGHT_TURN),
    _Step("now a little to your right", 2, lambda turn: turn < -_SLIGHT_TURN),
    _Step("look at the camera again", 2, lambda turn: True),
)


class CaptureSession:
    def __init__(self, judge: Judge, began: float) -> None:
        self._judge = judge
        self._tracker = Tracker(judge.detector, judge.policy.min_width)
        self._ends = began + LONGEST_SECONDS
        self._sitter: Track | None = None
        self._was_away = False
        self._portraits: list[bytes] = []
        self._step = self._in_step = 0
        self._step_ends = math.inf
        self._taken_at = -math.inf
        self.in_view: list[Track] = []

    def see(self, frame: Frame) -> Capture:
        self.in_view = self._tracker.follow(frame)
        if self._sitter and frame.time - self._sitter.seen_at > _AWAY_SECONDS:
            self._was_away = True
        hindrance = self._hindrance(frame)
        if hindrance is None:
            hindrance = self._pose(frame, self.in_view[0])
        if self._in_step >= _STEPS[self._step].portraits or frame.time >= self._step_ends:
            self._step, self._in_step = self._step + 1, 0
            self._step_ends = frame.time + _STEP_SECONDS
        if self._step < len(_STEPS) and frame.time < self._ends:
            return Capture(hindrance or _STEPS[self._step].hint, self._step / len(_STEPS))
        if len(self._portraits) < _FEWEST:
            return Capture(f"no clear face in time: {hindrance or 'try again'}", 1, done=True)
        return Capture("done", 1, done=True, portraits=tuple(self._portraits))

    def _hindrance(self, frame: Frame) -> str | None:
        if not self.in_view:
            return "stand in front of the camera"
        sitter, *others = (track.face for track in self.in_view)
        if any(other.width > _BYSTANDER * sitter.width for other in others):
            return "one person at a time"
        track = self.in_view[0]
        if not track.is_new and track.repeats.unchanged_for(frame.time) > _FROZEN_SECONDS:
            return "move a little: the picture seems frozen"
        return self._judge.not_asking(frame, sitter)

    def _pose(self, frame: Frame, track: Track) -> Reason | None:
        if track is not self._sitter or self._was_away:  # it may be someone else
            self._sitter, self._portraits, self._was_away = track, [], False
            self._step, self._in_step, self._step_ends = 0, 0, math.inf
        due = frame.time - self._taken_at >= _BETWEEN_SECONDS
        if not (due and track.is_new and _STEPS[self._step].wanted(nose_offset(track.face)[0])):
            return None
        return self._take(frame, track.face)

    def _take(self, frame: Frame, face: Face) -> Reason | None:
        flaw = measure_flaws(cut_chip(frame.pixels, face.landmarks), face).too_poor
        if flaw is None:
            self._portraits.append(portrait(frame.pixels, face))
            self._in_step, self._taken_at = self._in_step + 1, frame.time
        return flaw
