"""One face's visit: looks in, a verdict out. Pure: time comes in with each look."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from edge.domain.verdict import Check, Reason, Verdict
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.visit.attempts import PAUSE_PER_TRY, AttemptLimiter, threshold_rise

LOOKS_PER_TRY = 3
PATIENCE = 2.0
"""Seconds before a refusal is reported. The visit goes on, and may still open the door."""
SUPPORT = 1.0
"""How far below the threshold a look may be, and still show the same person."""
BLAMED_ON_THE_PICTURE = (Reason.COVERED, Reason.BLURRED, Reason.TOO_DARK)
"""With a score, these stand for a mismatch that the picture may have caused."""

_LONGEST_PAUSE = 0.7  # so that the next in a queue is let in within a second
_RECHECK_SECONDS = 1.0
_DEEPEST_DOUBT = -12  # in looks: a resident wrongly taken for a photo must be able to recover
_DEEPEST_ADVICE = -3  # so that whoever follows the advice gets in at once
_ADVICE = (Reason.TOO_NEAR, Reason.BLURRED)
_PROMPT_AFTER = 0.3
_TIME_TO_MOVE = 8.0  # seconds of patience for a resident who has yet to show depth
# A face that changes only a little in mid-visit may be the same stranger in a hat.
_TRIES_INHERITED = 3


class Look(NamedTuple):
    """Identity and liveness, from one face in one frame."""

    time: float
    scores: Floats
    objection: Reason | None
    """Why the face may not be live."""
    signature: Floats
    """To know this face again, resident or not."""
    flaw: Reason | None = None
    """What is wrong with the picture, though it could be judged. A refusal is blamed on that."""
    in_grey: bool = False
    """At night, when the texture check is left out."""


DepthObjection = Callable[[int, Look], tuple[Reason, Check] | None]
"""From a person and the latest look at them, to why they must still wait."""


class Visit:
    def __init__(
        self,
        people: Sequence[str],
        threshold: float,
        limiter: AttemptLimiter,
        began: float,
        depth: DepthObjection | None = None,
    ) -> None:
        self._people = people
        self._threshold = threshold
        self._depth = depth
        self._limiter = limiter
        self._began = self._next_look = self._hindered_since = began
        self._pool: deque[Look] = deque(maxlen=2 * LOOKS_PER_TRY)
        self._looks = self._rounds = self._tries = self._live_lead = 0
        self._asked_to_move_at: float | None = None
        self._hindrance: Reason | None = None
        self._refusal = Verdict(Reason.TOO_BRIEF, began)
        self._prompted: set[Reason] = set()
        self._reported: set[tuple[Reason, bool]] = set()
        """Each reason, and whether it stood for a mismatch."""
        self.admitted: int | None = None
        self.over = False
        """The face that was admitted has given way to another."""

    @property
    def obstacle(self) -> Reason | None:
        """What keeps the door shut at this moment."""
        reason = self._hindrance or self._refusal.reason
        return None if reason is Reason.TOO_BRIEF else reason

    def wants_look(self, now: float) -> bool:
        return now >= self._next_look

    def hurry(self) -> None:
        """The depth check may now pass, so whoever waits only for that needs no pause."""
        if self._refusal.check in (Check.DEPTH, Check.CHALLENGE):
            self._next_look = self._began

    @property
    def doubts_liveness(self) -> bool:
        """Whether it matters that the next face is live even if it is nobody's, to say why not."""
        is_first_try = self._looks < LOOKS_PER_TRY
        return self.admitted is None and (is_first_try or bool(self._pool[-1].objection))

    def skip(self, reason: Reason, now: float) -> Verdict | None:
        """This frame cannot be judged. A reason that lasts becomes a prompt, once."""
        if self._refusal.nearest is None:
            self._refusal = Verdict(reason, now)
        if reason is not self._hindrance:
            self._hindrance, self._hindered_since = reason, now
        fleeting = now - self._hindered_since < _PROMPT_AFTER
        if fleeting or reason in self._prompted or self.admitted is not None:
            return None
        self._prompted.add(reason)
        return Verdict(reason, now, prompt=True)

    def add(self, look: Look) -> Verdict | None:
        """The opening, if this look earns it. There is at most one."""
        if self.admitted is not None:
            self.over = bool(look.scores[self.admitted] < self._threshold - SUPPORT)
            self._next_look = look.time + _RECHECK_SECONDS
            return None
        self._notice_another_face(look)
        could_be_a_resident = look.scores.max() >= self._threshold - SUPPORT
        # One look that shows nobody fails its try, so after the first the rest are not taken.
        is_lost = not could_be_a_resident and self._looks >= LOOKS_PER_TRY
        repeats = LOOKS_PER_TRY - self._looks % LOOKS_PER_TRY if is_lost else 1
        self._pool.extend([look] * repeats)
        self._looks += repeats
        self._hindrance = None
        if could_be_a_resident and look.objection is not Reason.NO_COLOUR:
            deepest = _DEEPEST_ADVICE if look.objection in _ADVICE else _DEEPEST_DOUBT
            lead = self._live_lead + (-1 if look.objection else 1)
            self._live_lead = max(lead, min(deepest, self._live_lead))
        if self._looks % LOOKS_PER_TRY:
            if self._rounds == 0:
                self._refusal = Verdict(Reason.TOO_BRIEF, look.time)
            return None
        self._pause(look.time)
        return self._weigh(look.time)

    def refusal(self, now: float, *, leaving: bool) -> Verdict | None:
        """Why the door has not opened, once patience has run out. Each reason is given once."""
        reason = self._refusal.reason
        was_compared = self._refusal.nearest is not None and self._refusal.check is None
        is_mismatch = was_compared and reason in (Reason.NO_MATCH, *BLAMED_ON_THE_PICTURE)
        due = self._began + PATIENCE
        # A resident who turns when asked may match less well meanwhile, and is no stranger for it.
        if self._asked_to_move_at is not None and (is_mismatch or reason is Reason.TURN_HEAD):
            due = self._asked_to_move_at + _TIME_TO_MOVE
        waiting = not leaving and (now < due or reason is Reason.TOO_BRIEF)
        if waiting or self.admitted is not None or (reason, is_mismatch) in self._reported:
            return None
        is_first_mismatch = is_mismatch and not any(earlier for _, earlier in self._reported)
        self._reported.add((reason, is_mismatch))
        if is_first_mismatch or reason is Reason.SPOOF:
            self._limiter.refused(now)
        if reason is Reason.SPOOF:
            self._limiter.spoofed(now)
        return self._refusal

    def _notice_another_face(self, look: Look) -> None:
        """Someone who steps into this place is judged on their own looks. The pauses stay."""
        levels = self._limiter.levels
        likeness = look.signature @ self._pool[-1].signature if self._pool else 1
        if likeness < levels.same_visitor:
            if self._looks < LOOKS_PER_TRY:  # or ever-changing faces would never have to pause
                self._pause(look.time)
            self._pool.clear()
            self._looks, self._live_lead = 0, min(self._live_lead, 0)
        if likeness < levels.same:
            self._tries, self._asked_to_move_at = 0, None
            if self._reported:  # the newcomer's refusal is news too
                self._reported.clear()
                self._began, self._refusal = look.time, Verdict(Reason.TOO_BRIEF, look.time)

    def _pause(self, now: float) -> None:
        self._rounds += 1
        self._next_look = now + min(PAUSE_PER_TRY * self._rounds, _LONGEST_PAUSE)

    def _weigh(self, now: float) -> Verdict | None:
        scores = np.array([look.scores for look in self._pool])
        best = int(scores.mean(axis=0).argmax())
        reason, check = self._outcome(scores[:, best], now)
        flaws = [look.flaw for look in self._pool if look.flaw]
        if reason is Reason.NO_MATCH and 2 * len(flaws) > len(scores):
            reason = flaws[-1]
        if reason is Reason.MATCH and self._depth:
            in_grey = any(look.in_grey for look in self._pool)
            latest = self._pool[-1]._replace(in_grey=in_grey)
            reason, check = self._depth(best, latest) or (reason, check)
            self._tries = 0  # the face has matched, and waiting is no try
            if check and self._asked_to_move_at is None:
                self._asked_to_move_at = now
        score = round(float(scores[:, best].mean()), 2)
        verdict = Verdict(reason, now, self._people[best], score, check=check)
        if reason is Reason.MATCH:
            self.admitted, self._next_look = best, now + _RECHECK_SECONDS
            return verdict
        if reason is not Reason.TOO_MANY_TRIES or self._refusal.nearest is None:
            self._refusal = verdict
        if check and reason in _ADVICE and reason not in self._prompted:
            self._prompted.add(reason)
            return Verdict(reason, now, prompt=True)
        return None

    def _outcome(self, scores: Floats, now: float) -> tuple[Reason, Check | None]:
        """Each look must show the person and be live, or a live stranger could lend liveness to a
        photo. A fake takes no try, or a photo could use up its subject's. A NaN refuses."""
        alike = scores.mean() >= self._threshold and scores.min() >= self._threshold - SUPPORT
        objections = [look.objection for look in self._pool if look.objection]
        if objections:
            [(objection, _)] = Counter(reversed(objections)).most_common(1)
            mostly = 2 * len(objections) > len(scores)
            if not (alike or mostly):
                return Reason.NO_MATCH, None
            # A live face fails now and then, above all on the verge of being too blurred or near,
            # and must not tighten the door for it.
            if objection is Reason.SPOOF and 2 * objections.count(objection) <= len(scores):
                if advice := [reason for reason in objections if reason in _ADVICE]:
                    return advice[-1], Check.TEXTURE
                if not mostly and self._live_lead > 0:
                    return Reason.TOO_BRIEF, Check.TEXTURE
            return objection, Check.TEXTURE
        if alike and self._live_lead < self._limiter.live_lead_needed(now):
            return Reason.SPOOF if self._live_lead <= 0 else Reason.TOO_BRIEF, Check.TEXTURE
        signature = unit_length(np.sum([look.signature for look in self._pool], axis=0))
        tries = self._limiter.tries_of(signature, now, if_new=min(self._tries, _TRIES_INHERITED))
        if not tries.take(now):
            return Reason.TOO_MANY_TRIES, None
        self._tries = tries.count
        bar = self._threshold + threshold_rise(tries.count) + self._limiter.tightening(now)
        if not (alike and scores.mean() >= bar):
            return Reason.NO_MATCH, None
        self._limiter.admitted(tries)
        return Reason.MATCH, None
