"""Noticing that the camera's picture is frozen, or is not upright."""

import math
from collections.abc import Sequence

from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import Source, wrong_rotation_cause
from edge.recognition.camera.stale import frozen_after, frozen_cause
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.motion import Motion, is_blank
from edge.recognition.detection.orientation import upright_rotation
from edge.recognition.detection.track import Track
from edge.system.settings.camera import Rotation
from edge.vision.messages import Frozen, Picture

_FROZEN_FACE_SECONDS = 5.0
_FROZEN_FACE = (
    "the camera's picture is frozen on a face. Restart the camera, or if that face is a poster, "
    "leave it outside `faces.zone`."
)

_VOTES = 3
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.3, 10.0
_UPRIGHT_PAUSE = 600.0


class PictureMonitor:
    def __init__(self, source: Source, rotation: Rotation) -> None:
        self._source = source
        self._rotation = rotation
        self._new_at: float | None = None
        self._said: Picture | None = None
        self.orientation = OrientationCheck()

    def check(self, frame: Frame, faces: Sequence[Track]) -> Picture | Frozen | None:
        """What has changed. Nothing is said until a new frame shows that the camera works."""
        # Night and glare leave no noise either.
        is_new = not frame.is_stale or is_blank(frame.pixels)
        if is_new or self._new_at is None:
            self._new_at = frame.time
        if frame.time - self._new_at > frozen_after(self._source):
            self._new_at = frame.time
            return Frozen(frozen_cause(self._source))
        picture = Picture(self._fault(frame, faces))
        if picture == self._said or not (is_new or picture.fault):
            return None
        self._said = picture
        return picture

    def _fault(self, frame: Frame, faces: Sequence[Track]) -> str | None:
        # A compressed stream of an empty porch stands still too, but a visitor never does.
        if faces and all(_is_frozen(track, frame) for track in faces):
            return _FROZEN_FACE
        turn = self.orientation.turn
        return wrong_rotation_cause((self._rotation + turn) % 360) if turn else None


def _is_frozen(track: Track, frame: Frame) -> bool:
    if track.repeats.unchanged_for(track.seen_at) < _FROZEN_FACE_SECONDS:
        return False
    # With press-to-scan the tracker may have stopped, and the alarm must still end.
    return not track.repeats.is_new(frame, track.face)


class OrientationCheck:
    """Searches a turned picture, but only after a change, and ever more rarely if in vain."""

    def __init__(self) -> None:
        self.turn: Rotation = 0
        """Clockwise, by which the picture has proved to be wrong."""
        self._votes: list[Rotation] = []
        self._motion = Motion()
        self._due_at = -math.inf
        self._pause = _SHORTEST_PAUSE

    def see(self, frame: Frame, detector: Detector) -> None:
        if frame.time < self._due_at:
            return
        if not (self._motion.changed(frame.pixels) or self._votes):
            self._pause = max(self._pause / 2, _SHORTEST_PAUSE)
        elif (turn := upright_rotation(detector, frame.pixels)) is None:
            self._votes, self._pause = [], min(2 * self._pause, _LONGEST_PAUSE)
        elif turn == 0:
            self.turn, self._votes = 0, []
            self._due_at = frame.time + _UPRIGHT_PAUSE
            return
        else:
            self._vote(turn)
        self._due_at = frame.time + self._pause

    def _vote(self, turn: Rotation) -> None:
        self._votes = [vote for vote in (*self._votes, turn) if vote == turn]
        self._pause = _SHORTEST_PAUSE
        if turn == self.turn or len(self._votes) == _VOTES:
            self.turn, self._votes, self._pause = turn, [], _LONGEST_PAUSE
