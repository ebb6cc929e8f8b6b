"""Frames in, verdicts out: every face in view has a visit of its own."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from edge.domain.verdict import Reason, Verdict
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.face import Face
from edge.recognition.detection.snapshot import snapshot
from edge.recognition.detection.track import Track, Tracker
from edge.recognition.liveness.challenge import Misses
from edge.recognition.scoring.levels import Levels
from edge.recognition.visit.attempts import AttemptLimiter
from edge.recognition.visit.depth_gate import DepthGate
from edge.recognition.visit.evidence import SUPPORT, Look, Visit
from edge.recognition.visit.judge import Judge
from edge.system.settings.faces import FacePolicy

AWAY_SECONDS = 3.0
"""How long someone who was let in must be out of view to earn another pulse."""

_SAME_SIGNATURE = 0.9  # cosine between two models' signatures of one picture


@dataclass
class _Visitor:
    visit: Visit
    gate: DepthGate | None
    admitted: str | None = None
    """Outlasts the visit, which also ends when a hand hides the face."""
    look: Look | Reason | None = None

    def is_idle(self, now: float) -> bool:
        is_measured = self.gate is not None and self.visit.admitted is None
        return not (is_measured or self.visit.wants_look(now))


class Watcher:
    def __init__(
        self,
        judge: Judge,
        *,
        snapshots: bool = False,
        texture_alone: bool = False,
        chance: random.Random | None = None,
    ) -> None:
        """`texture_alone` is for a photo, which cannot move. `chance` times the night prompt."""
        self._texture_alone = texture_alone
        self._chance = chance or random.SystemRandom()
        self._misses = Misses()
        self._judge = judge
        self._snapshots = snapshots
        # Faces too far to count are followed too, so that they can be told to come closer.
        self._tracker = Tracker(judge.detector, min(judge.policy.min_width, FacePolicy().min_width))
        self._limiter = AttemptLimiter(Levels.of(judge.matcher.encoder))
        self._visitors: dict[Track, _Visitor] = {}
        self._in_view: list[Track] = []
        self._last_seen: dict[str, float] = {}
        self._last_look: tuple[Frame, Face, Look] | None = None

    def see(self, frame: Frame) -> list[Verdict]:
        idle = [track for track, visitor in self._visitors.items() if visitor.is_idle(frame.time)]
        self._in_view = self._tracker.follow(frame, idle)
        gone = [track for track in self._visitors if track not in self._tracker.tracks]
        verdicts = self._end(gone)
        for track in (track for track in self._in_view if track.frame is frame):
            if track not in self._visitors:
                self._visitors[track] = self._new_visitor(frame.time)
            said = self._weigh(self._visitors[track], track)
            verdicts += [self._placed(verdict, track) for verdict in said]
        return verdicts

    def finish(self) -> list[Verdict]:
        """End every visit, because the clip has ended."""
        return self._end(list(self._visitors))

    def faces(self) -> list[tuple[Face, str | None, str | None]]:
        """Everyone in view, with who they are or why they are being refused."""
        return [
            (track.face, visitor.admitted, None if visitor.admitted else visitor.visit.obstacle)
            for track, visitor in self._visitors.items()
            if track in self._in_view
        ]

    def tracks(self) -> list[Track]:
        """Those in view, widest first."""
        return self._in_view

    def adopt(self, judge: Judge, now: float) -> None:
        """Go on with another bundle. Everyone is judged afresh, and nobody earns a second pulse."""
        if not self._signs_alike(judge):
            self._limiter.forget_faces(Levels.of(judge.matcher.encoder))
            self._last_look = None
        self._judge, self._tracker.detector = judge, judge.detector
        self._visitors = {
            track: self._new_visitor(now, visitor.admitted)
            for track, visitor in self._visitors.items()
        }

    def nobody_left(self, now: float) -> None:
        """For frames that show a face but are not judged, as during a capture."""
        for person, seen_at in self._last_seen.items():
            if now - seen_at < AWAY_SECONDS:
                self._last_seen[person] = now

    def look_again(self) -> None:
        """Let everyone in view begin a new visit. Their tries so far still count."""
        self._visitors.clear()
        self._last_seen.clear()

    def _signs_alike(self, judge: Judge) -> bool:
        """Tries are kept by signature, so they outlive a bundle only if its signatures do."""
        if self._last_look is None:
            return False
        frame, face, old = self._last_look
        new = judge.look(frame, face, doubt=False)
        if isinstance(new, Reason) or new.signature.shape != old.signature.shape:
            return False
        return bool(new.signature @ old.signature >= _SAME_SIGNATURE)

    def _new_visitor(self, now: float, admitted: str | None = None) -> _Visitor:
        judge = self._judge
        is_gated = judge.infrared or (judge.mode.needs_depth and not self._texture_alone)
        gate = DepthGate(judge, self._misses, self._chance) if is_gated else None
        return _Visitor(self._new_visit(now, gate), gate, admitted)

    def _new_visit(self, now: float, gate: DepthGate | None) -> Visit:
        manifest = self._judge.manifest
        return Visit(
            manifest.people,
            manifest.threshold,
            self._limiter,
            now,
            gate.objection if gate else None,
        )

    def _weigh(self, visitor: _Visitor, track: Track) -> Iterator[Verdict]:
        frame = track.frame
        if visitor.admitted:
            self._last_seen[visitor.admitted] = frame.time
        if visitor.visit.over:
            successor = self._new_visitor(frame.time)
            visitor.visit, visitor.gate = successor.visit, successor.gate
        if visitor.gate and visitor.visit.admitted is None:
            prompt = visitor.gate.follow(track)
            if prompt:
                yield Verdict(prompt, frame.time, prompt=True)
            if visitor.gate.has_news:
                visitor.visit.hurry()
        verdict = self._look(visitor, frame, track.face) if track.is_new else None
        if verdict and verdict.person:
            # A face that was hidden for a moment comes back as a new track.
            stayed = frame.time - self._last_seen.get(verdict.person, -math.inf) < AWAY_SECONDS
            yield Verdict(Reason.ALREADY_OPENED, frame.time, prompt=True) if stayed else verdict
            visitor.admitted = verdict.person
            self._last_seen[verdict.person] = frame.time
        elif verdict and not visitor.admitted:
            yield verdict
        if refusal := visitor.visit.refusal(frame.time, leaving=False):
            alike = self._judge.manifest.threshold - SUPPORT
            if refusal.nearest and (
                refusal.nearest != visitor.admitted or (refusal.score or 0) < alike
            ):
                visitor.admitted = None  # someone else has taken that place
            yield refusal

    def _look(self, visitor: _Visitor, frame: Frame, face: Face) -> Verdict | None:
        visit = visitor.visit
        if not visit.wants_look(frame.time):
            return None
        if frame.is_held and visitor.look:
            look = visitor.look
        else:
            look = visitor.look = self._judge.look(frame, face, doubt=visit.doubts_liveness)
        if isinstance(look, Reason):
            return visit.skip(look, frame.time)
        self._last_look = frame, face, look
        return visit.add(look)

    def _end(self, tracks: list[Track]) -> list[Verdict]:
        verdicts = []
        for track in tracks:
            visitor = self._visitors.pop(track)
            if not visitor.admitted and (no := visitor.visit.refusal(track.seen_at, leaving=True)):
                verdicts.append(self._placed(no, track))
        return verdicts

    def _placed(self, verdict: Verdict, track: Track) -> Verdict:
        pictured = self._snapshots and verdict.nearest is not None
        picture = snapshot(track.frame.pixels, track.face) if pictured else None
        return msgspec.structs.replace(verdict, box=track.face.box, picture=picture)
