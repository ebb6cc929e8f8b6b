"""What the door would decide, if a file were all that its camera ever saw."""

import itertools
import math
from collections.abc import Iterable, Iterator

from edge.domain.verdict import Reason, Verdict
from edge.recognition.camera.frame import Frame
from edge.recognition.visit.evidence import LOOKS_PER_TRY
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.watcher import Watcher


def decide(judge: Judge, frames: Iterable[Frame]) -> Verdict:
    """The first opening, or else the refusal of the face that came nearest."""
    watcher = Watcher(judge)
    refusals = []
    for frame in _held_if_still(iter(frames)):
        for verdict in watcher.see(frame):
            if verdict.person:
                return verdict
            if not verdict.prompt:
                refusals.append(verdict)
    return max(refusals + watcher.finish(), key=_nearness, default=Verdict(Reason.NO_FACE, 0))


def _held_if_still(frames: Iterator[Frame]) -> Iterable[Frame]:
    """A photo lasts for one try: later ones would see the same, and ask for more."""
    opening = list(itertools.islice(frames, 2))
    if len(opening) == 1:
        photo = opening[0].pixels
        return [Frame(photo, count / 30, is_held=count > 0) for count in range(LOOKS_PER_TRY)]
    return itertools.chain(opening, frames)


def _nearness(refusal: Verdict) -> tuple[float, int]:
    width = refusal.box[2] if refusal.box else 0
    return -math.inf if refusal.score is None else refusal.score, width
