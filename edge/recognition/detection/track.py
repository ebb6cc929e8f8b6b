"""Following each face from frame to frame."""

import math
from collections.abc import Container
from dataclasses import dataclass, field

from edge.recognition.camera.frame import Frame
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.face import Face
from edge.recognition.detection.motion import Motion
from edge.recognition.detection.repeats import Repeats

MAX_FACES = 8
_LOST_AFTER = 1.5
_REST_SECONDS = 0.12  # often enough not to lose a face
_SEARCH_WHILE_FOLLOWING = 0.25
_SEARCH_WHILE_STILL = 1.0
# Rain and leaves never stop moving. Someone who walks up is found sooner than this.
_SEARCHES_BEFORE_TIRING = 120
_SEARCH_WHEN_TIRED = 0.15


@dataclass(eq=False)
class Track:
    face: Face
    frame: Frame
    """The last one that showed it."""
    is_new: bool = False
    """Whether that frame is evidence: a repeat of an earlier picture of the face is none."""
    repeats: Repeats = field(default_factory=Repeats)

    @property
    def seen_at(self) -> float:
        return self.frame.time


class Tracker:
    def __init__(self, detector: Detector, min_width: float) -> None:
        """`min_width` is a share of the frame's width."""
        self.detector = detector
        self._min_width = min_width
        self._motion = Motion()
        self._searched_at = -math.inf
        self._in_vain = 0
        self.tracks: list[Track] = []
        """Includes those that are briefly hidden."""

    def follow(self, frame: Frame, idle: Container[Track] = ()) -> list[Track]:
        """The tracks that are in view, widest first. An idle one may keep an earlier frame."""
        self.tracks = [track for track in self.tracks if frame.time - track.seen_at < _LOST_AFTER]
        seen: list[Track] = []
        may_rest = frame.time - self._searched_at < _SEARCH_WHILE_FOLLOWING
        for track in sorted(self.tracks, key=lambda track: -track.seen_at):
            if may_rest and track in idle and frame.time - track.seen_at < _REST_SECONDS:
                seen.append(track)
                continue
            face = track.face if frame.is_held else self.detector.close_up(frame.pixels, track.face)
            if face and not _among(face, seen):
                track.face, track.frame = face, frame
                seen.append(track)
        if self._search_is_due(frame, following=bool(seen)):
            self._searched_at = frame.time
            self._search(frame, seen)
        for track in seen:
            if track.frame is frame:
                track.is_new = track.repeats.is_new(frame, track.face)
        return sorted(seen, key=lambda track: -track.face.width)

    def _search_is_due(self, frame: Frame, *, following: bool) -> bool:
        waited = frame.time - self._searched_at
        if following:
            return waited >= _SEARCH_WHILE_FOLLOWING
        if self._in_vain >= _SEARCHES_BEFORE_TIRING and waited < _SEARCH_WHEN_TIRED:
            return False
        if self._motion.changed(frame.pixels):
            self._in_vain = (
                0 if self.tracks else min(self._in_vain + 1, _SEARCHES_BEFORE_TIRING + 5)
            )
            return True
        self._in_vain = max(self._in_vain - 1, 0)
        return waited >= _SEARCH_WHILE_STILL

    def _search(self, frame: Frame, seen: list[Track]) -> None:
        min_width = self._min_width * frame.pixels.shape[1]
        for rough in self.detector.search(frame.pixels, min_width)[:MAX_FACES]:
            face = None if _among(rough, seen) else self.detector.close_up(frame.pixels, rough)
            if face is None or _among(face, seen):
                continue
            hidden = [t for t in self.tracks if t not in seen and face.distance_to(t.face) < 1.5]
            if hidden:
                track = min(hidden, key=lambda track: track.face.distance_to(face))
                track.face, track.frame = face, frame
            else:
                track = Track(face, frame)
                self.tracks.append(track)
            seen.append(track)
        # A crowd in the distance must not take the place of whoever is at the door.
        self.tracks.sort(key=lambda track: (track not in seen, -track.face.width))
        del self.tracks[MAX_FACES:]
        seen[:] = [track for track in seen if track in self.tracks]


def _among(face: Face, tracks: list[Track]) -> bool:
    return any(face.distance_to(track.face) < 0.35 for track in tracks)
