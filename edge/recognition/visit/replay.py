"""What the door would decide, if a file were all that its camera ever saw."""

import itertools
import math
from collections.abc import Iterable, Iterator

from edge.domain.verdict import Reason, Verdict
from edge.recognition.camera.frame import Frame
from edge.recognition.visit.evidence import LOOKS_PER_TRY
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.watcher import Watcher
from edge.system.settings.faces import Liveness


def decide(judge: Judge, frames: Iterable[Frame]) -> Verdict:
    """The first opening, or else the refusal of the face that came nearest."""
    is_photo, frames = peek(frames)
    watcher = Watcher(judge, texture_alone=gets_texture_alone(judge, is_photo=is_photo))
    refusals = []
    for frame in _held(frames) if is_photo else frames:
        for verdict in watcher.see(frame):
            if verdict.person:
                return verdict
            if not verdict.prompt:
                refusals.append(verdict)
    return max(refusals + watcher.finish(), key=_nearness, default=Verdict(Reason.NO_FACE, 0))


def peek(frames: Iterable[Frame]) -> tuple[bool, Iterator[Frame]]:
    """Whether these are a photo's one frame, and the frames."""
    rest = iter(frames)
    opening = list(itertools.islice(rest, 2))
    return len(opening) == 1, itertools.chain(opening, rest)


def gets_texture_alone(judge: Judge, *, is_photo: bool) -> bool:
    """A photo cannot move, so of the two checks it is spared depth."""
    return is_photo and judge.mode is Liveness.BOTH


def _held(frames: Iterator[Frame]) -> list[Frame]:
    """A photo lasts for one try: later ones would see the same, and ask for more."""
    photo = next(frames).pixels
    return [Frame(photo, count / 30, is_held=count > 0) for count in range(LOOKS_PER_TRY)]


def _nearness(refusal: Verdict) -> tuple[float, int]:
    width = refusal.box[2] if refusal.box else 0
    return -math.inf if refusal.score is None else refusal.score, width
