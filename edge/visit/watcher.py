"""Frames in, verdicts out: every face in view has a visit of its own."""

import math
from collections.abc import Iterator

import msgspec

from edge.camera.frame import Frame
from edge.faces.track import Track, Tracker
from edge.visit.evidence import Visit
from edge.visit.judge import Judge
from edge.visit.policy import FacePolicy
from edge.visit.verdict import Reason, Verdict

AWAY_SECONDS = 3.0
"""How long someone who was let in must be out of view to earn another pulse."""


class Watcher:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        # Faces too far to count are followed too, so that they can be told to come closer.
        self._tracker = Tracker(judge.detector, min(judge.policy.min_width, FacePolicy().min_width))
        self._visits: dict[Track, Visit] = {}
        self._admitted: dict[Track, str] = {}
        self._last_seen: dict[str, float] = {}

    def see(self, frame: Frame) -> list[Verdict]:
        in_view = self._tracker.follow(frame)
        gone = [track for track in self._visits if track not in self._tracker.tracks]
        verdicts = self._end(gone)
        for track in in_view:
            verdicts += [_placed(verdict, track) for verdict in self._weigh(track, frame)]
        return verdicts

    def finish(self) -> list[Verdict]:
        """End every visit, because the clip has ended."""
        return self._end(list(self._visits))

    def _weigh(self, track: Track, frame: Frame) -> Iterator[Verdict]:
        if track in self._admitted:
            self._last_seen[self._admitted[track]] = frame.time
        if track not in self._visits or self._visits[track].over:
            manifest = self._judge.manifest
            self._visits[track] = Visit(manifest.people, manifest.threshold, frame.time)
        visit = self._visits[track]
        if visit.wants_look(frame.time):
            look = self._judge.look(frame, track.face)
            if isinstance(look, Reason):
                visit.skip(look, frame.time)
            elif (opening := visit.add(look)) and opening.person:
                # A face that was hidden for a moment comes back as a new track.
                if frame.time - self._last_seen.get(opening.person, -math.inf) >= AWAY_SECONDS:
                    yield opening
                self._admitted[track] = opening.person
                self._last_seen[opening.person] = frame.time
        if refusal := visit.refusal(frame.time, leaving=False):
            if refusal.nearest and refusal.nearest != self._admitted.get(track):
                self._admitted.pop(track, None)  # someone else has taken that place
            yield refusal

    def _end(self, tracks: list[Track]) -> list[Verdict]:
        verdicts = []
        for track in tracks:
            refusal = self._visits.pop(track).refusal(track.seen_at, leaving=True)
            if self._admitted.pop(track, None) is None and refusal:
                verdicts.append(_placed(refusal, track))
        return verdicts


def _placed(verdict: Verdict, track: Track) -> Verdict:
    return msgspec.structs.replace(verdict, box=track.face.box)
