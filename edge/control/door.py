"""When the door is open. Pure: verdicts and a monotonic clock in, actions out."""

import math

from edge.control.events import Action, Deny, Lock, Prompt, Unlock
from edge.visit.verdict import Reason, Verdict

MAX_VERDICT_AGE = 1.0
SAME_VISIT_SECONDS = 10.0
"""A match this soon after a restart may be someone who never left."""

STALE = "stale"


class Door:
    def __init__(self, pulse_seconds: float) -> None:
        self._pulse_seconds = pulse_seconds
        self.locks_at: float | None = None
        """None while the door is locked."""
        self._matched: set[str] = set()
        self._may_have_stayed: set[str] = set()
        self._same_visit_until = math.inf

    def judge(self, verdict: Verdict, now: float) -> Action:
        """A grant in mid-pulse starts the pulse afresh; pulses never add up."""
        if verdict.prompt:
            return Prompt(verdict.reason.value, verdict.box)
        person = verdict.person
        if person is None:
            reason = verdict.reason.value
        elif not 0 <= now - verdict.seen_at <= MAX_VERDICT_AGE:
            reason = STALE
        elif self._continues_a_visit(person, now):
            reason = Reason.ALREADY_OPENED.value
        else:
            self.locks_at = now + self._pulse_seconds
            return Unlock(person, verdict.score, verdict.box)
        return Deny(reason, verdict.nearest, verdict.score, verdict.box)

    def tick(self, now: float) -> Lock | None:
        return self.shut() if self.locks_at is not None and now >= self.locks_at else None

    def shut(self) -> Lock | None:
        was_open, self.locks_at = self.locks_at is not None, None
        return Lock() if was_open else None

    def vision_started(self, now: float) -> None:
        self._same_visit_until = now + SAME_VISIT_SECONDS

    def vision_lost(self, now: float) -> None:
        """The next vision process will take everyone in view for a new visitor."""
        if now > self._same_visit_until:
            self._may_have_stayed.clear()
        self._may_have_stayed |= self._matched
        self._matched.clear()
        self._same_visit_until = math.inf

    def _continues_a_visit(self, person: str, now: float) -> bool:
        first_match = person not in self._matched
        self._matched.add(person)
        return first_match and person in self._may_have_stayed and now <= self._same_visit_until
