"""One face's visit: looks in, a verdict out. Pure: time comes in with each look."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.visit.verdict import Reason, Verdict

LOOKS_PER_TRY = 3
PATIENCE = 2.0
"""Seconds before a refusal is reported. The visit goes on, and may still open the door."""

_SUPPORT = 2.0  # how far below the threshold a look may be, and still show the same person
_RECHECK = 1.0


class Look(NamedTuple):
    """Identity and liveness, from one face in one frame."""

    time: float
    scores: Floats
    objection: Reason | None
    """Why the face may not be live."""


def handicap(attempt: int) -> float:
    """What the threshold rises by for a try. Try n gets 1/(n(n+1)) of the stranger rate, and
    those shares add up to 1, so waiting for a lucky frame gains a stranger nothing."""
    return math.log10(attempt * (attempt + 1))


class Visit:
    def __init__(self, people: Sequence[str], threshold: float, began: float) -> None:
        self._people = people
        self._threshold = threshold
        self._began = began
        self._pool: deque[Look] = deque(maxlen=2 * LOOKS_PER_TRY)
        self._looks = 0
        self._next_look = began
        self._live_lead = 0
        self._refusal = Verdict(Reason.TOO_BRIEF, began)
        self._reported: set[Reason] = set()
        self._admitted: int | None = None
        self.over = False
        """The face that was admitted has given way to another."""

    def wants_look(self, now: float) -> bool:
        return now >= self._next_look

    def skip(self, reason: Reason, now: float) -> None:
        """This frame cannot be judged."""
        if self._refusal.nearest is None:
            self._refusal = Verdict(reason, now)

    def add(self, look: Look) -> Verdict | None:
        """The opening, if this look earns it. There is at most one."""
        if self._admitted is not None:
            self.over = bool(look.scores[self._admitted] < self._threshold - _SUPPORT)
            self._next_look = look.time + _RECHECK
            return None
        self._pool.append(look)
        self._looks += 1
        if look.scores.max() >= self._threshold - _SUPPORT:
            self._live_lead += -1 if look.objection else 1
        attempt, short = divmod(self._looks, LOOKS_PER_TRY)
        if short:
            self.skip(Reason.TOO_BRIEF, look.time)
            return None
        self._next_look = look.time + min(0.15 * attempt, _RECHECK)
        return self._try(attempt, look.time)

    def refusal(self, now: float, *, leaving: bool) -> Verdict | None:
        """Why the door has not opened, once patience has run out. Each reason is given once."""
        reason = self._refusal.reason
        waiting = not leaving and (now - self._began < PATIENCE or reason is Reason.TOO_BRIEF)
        if waiting or self._admitted is not None or reason in self._reported:
            return None
        self._reported.add(reason)
        return self._refusal

    def _try(self, attempt: int, now: float) -> Verdict | None:
        scores = np.array([look.scores for look in self._pool])
        best = int(scores.mean(axis=0).argmax())
        score = float(scores[:, best].mean())
        # Each look must show the person and be live, or a live stranger could lend liveness to
        # a photo. Written so that a NaN refuses.
        matches = (
            score >= self._threshold + handicap(attempt)
            and scores[:, best].min() >= self._threshold - _SUPPORT
        )
        objections = [look.objection for look in self._pool if look.objection]
        if matches and not objections and self._live_lead > 0:
            self._admitted, self._next_look = best, now + _RECHECK
            return Verdict(Reason.MATCH, now, self._people[best], round(score, 2))
        reason = Reason.NO_MATCH
        if matches or 2 * len(objections) > len(self._pool):
            reason = objections[-1] if objections else Reason.SPOOF
        self._refusal = Verdict(reason, now, self._people[best], round(score, 2))
        return None
