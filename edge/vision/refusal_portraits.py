"""A portrait of each face that was not recognised, which an owner may choose to teach."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from edge.domain.verdict import MISMATCHES, Reason, Verdict
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.align import cut_chip
from edge.recognition.detection.face import Face
from edge.recognition.detection.quality import measure_flaws
from edge.recognition.detection.track import Track
from edge.recognition.enrolment.portraits import portrait, tight_portrait
from edge.recognition.features.occlusion import MOUTH
from edge.recognition.visit.judge import Judge
from edge.vision.messages import Seen

_SIGHTINGS = 3  # each holds a whole frame
_BETWEEN_SECONDS = 0.3
_FORGET_SECONDS = 3.0  # longer than the tracker waits for a hidden face


@dataclass
class _Visitor:
    sightings: deque[tuple[Frame, Face]] = field(default_factory=lambda: deque(maxlen=_SIGHTINGS))
    was_called_fake: bool = False


class PortraitTaker:
    """A refusal often comes as its visitor turns to leave, so the last good frames are kept."""

    def __init__(self) -> None:
        self._visitors: dict[Track, _Visitor] = {}

    def follow(self, asking: Iterable[Track]) -> None:
        for track in asking:
            sightings = self._visitors.setdefault(track, _Visitor()).sightings
            if not sightings or track.seen_at - sightings[-1][0].time >= _BETWEEN_SECONDS:
                sightings.append((track.frame, track.face))

    def forget_leavers(self, now: float) -> None:
        for track in [track for track in self._visitors if now - track.seen_at > _FORGET_SECONDS]:
            del self._visitors[track]

    def report(self, verdict: Verdict, judge: Judge) -> Seen:
        """Only a picture that is fit to teach becomes a portrait, in a snapshot's place too."""
        tracks = (track for track in reversed(self._visitors) if track.face.box == verdict.box)
        if (track := next(tracks, None)) is None:
            return Seen(verdict)
        visitor = self._visitors[track]
        visitor.was_called_fake |= verdict.reason in (Reason.SPOOF, Reason.MISSED_PROMPT)
        is_mismatch = verdict.reason in MISMATCHES and verdict.nearest and not verdict.check
        if visitor.was_called_fake or not is_mismatch:
            return Seen(verdict)
        frame, face = min(visitor.sightings, key=_poorness)
        if not _is_fit(judge, frame, face):
            return Seen(verdict)
        snapshot = verdict.picture and tight_portrait(frame.pixels, face)
        return Seen(replace(verdict, picture=snapshot), portrait(frame.pixels, face))


def _poorness(sighting: tuple[Frame, Face]) -> float:
    frame, face = sighting
    flaws = measure_flaws(cut_chip(frame.pixels, face.landmarks), face)
    return flaws.blur + flaws.small + flaws.turn + flaws.doubt


def _is_fit(judge: Judge, frame: Frame, face: Face) -> bool:
    """A visit checks few of an unknown face's frames for liveness, so this one is checked now.
    A masked face would make a template of half a face."""
    look = judge.examine(frame, face)
    if isinstance(look, Reason) or look.objection:
        return False
    if look.flaw is not Reason.COVERED:
        return True
    sample, occlusion = judge.sample(frame.pixels, face), judge.matcher.encoder.occlusion
    return not (
        isinstance(sample, Reason) or occlusion.is_covered(occlusion.chances(sample.maps))[0, MOUTH]
    )
