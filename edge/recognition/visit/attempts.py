"""The attempt limiter: what the door remembers of refused faces. Pure, and never written down."""

import math
from collections import deque
from dataclasses import dataclass

from edge.recognition.arrays import Floats, unit_length
from edge.recognition.scoring.levels import Levels

MEMORY_SECONDS = 600.0
PAUSE_PER_TRY = 0.15
"""Each try waits this much longer than the last, which allows 90 in ten minutes."""

_FACES_REMEMBERED = 64
_ALERT_SECONDS = 300.0
_REFUSALS_TO_ALERT = 3
# Both are capped, so that no passer-by can lock the residents out.
_TIGHTENING = 0.5
_LIVE_LEAD_AFTER_SPOOF = 9


def threshold_rise(attempt: int) -> float:
    """What the threshold rises by for a try. Try n gets 1/(n(n+1)) of the stranger rate, and
    those shares add up to 1, so waiting for a lucky frame gains a stranger nothing."""
    return math.log10(attempt * (attempt + 1))


@dataclass(eq=False)
class Tries:
    """One face's, wherever it has been in between."""

    signature: Floats
    times: list[float]
    """Each try lapses by itself, or a resident who kept retrying would never be forgiven."""

    @property
    def count(self) -> int:
        return len(self.times)

    def lapse(self, now: float) -> None:
        self.times = [time for time in self.times if now - time <= MEMORY_SECONDS]

    def take(self, now: float) -> bool:
        if self.times and now < self.times[-1] + PAUSE_PER_TRY * self.count:
            return False
        self.times.append(now)
        return True


class AttemptLimiter:
    def __init__(self, levels: Levels) -> None:
        self.levels = levels
        self._faces: deque[Tries] = deque(maxlen=_FACES_REMEMBERED)
        self._refusals: deque[float] = deque(maxlen=_REFUSALS_TO_ALERT)
        self._spoofed_at = -math.inf

    def tries_of(self, signature: Floats, now: float, *, if_new: int) -> Tries:
        for known in list(self._faces):
            known.lapse(now)
            if not known.times:
                self._faces.remove(known)
        face = max(self._faces, key=lambda face: face.signature @ signature, default=None)
        if face is None or face.signature @ signature < self.levels.same_visitor:
            face = Tries(signature, [now - PAUSE_PER_TRY * (if_new + 1)] * if_new)
        else:
            self._faces.remove(face)
            face.signature = unit_length(3 * face.signature + signature)
        self._faces.append(face)
        return face

    def forget_faces(self, levels: Levels) -> None:
        """For another model, whose signatures cannot be compared with those remembered."""
        self.levels = levels
        self._faces.clear()

    def admitted(self, face: Tries) -> None:
        self._faces.remove(face)

    def refused(self, now: float) -> None:
        self._refusals.append(now)

    def spoofed(self, now: float) -> None:
        self._spoofed_at = now

    def tightening(self, now: float) -> float:
        run = len(self._refusals) == _REFUSALS_TO_ALERT and now - self._refusals[0] < _ALERT_SECONDS
        return _TIGHTENING if run else 0

    def live_lead_needed(self, now: float) -> int:
        return _LIVE_LEAD_AFTER_SPOOF if now - self._spoofed_at < _ALERT_SECONDS else 1
