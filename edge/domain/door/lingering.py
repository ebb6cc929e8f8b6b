"""Refusing a face that is in view without asking to come in: just after a request to exit (REX),
or still there after the vision process has restarted."""

import math

from edge.domain.verdict import Reason

SAME_VISIT_SECONDS = 10.0
"""A match this soon after a restart may be someone who never left."""
AFTER_EXIT_SECONDS = 8.0
"""Whoever leaves often turns round to pull the door shut."""

JUST_LEFT = "just left"


class Lingering:
    def __init__(self) -> None:
        self._matched: set[str] = set()
        self._may_have_stayed: set[str] = set()
        self._same_visit_until = math.inf
        self._leaving_until = -math.inf

    def objection(self, person: str, now: float) -> str | None:
        """To opening for this face alone."""
        first_match = person not in self._matched
        self._matched.add(person)
        if now < self._leaving_until:
            return JUST_LEFT
        if first_match and person in self._may_have_stayed and now <= self._same_visit_until:
            return Reason.ALREADY_OPENED.value
        return None

    def someone_leaves(self, by: float) -> None:
        self._leaving_until = by + AFTER_EXIT_SECONDS

    def door_closed(self, now: float) -> None:
        if now < self._leaving_until:
            self._leaving_until = max(self._leaving_until, now + AFTER_EXIT_SECONDS)

    def asked_in(self) -> None:
        """A press of the scan button leaves no doubt."""
        self._leaving_until = -math.inf
        self._may_have_stayed.clear()

    def vision_started(self, now: float) -> None:
        self._same_visit_until = now + SAME_VISIT_SECONDS

    def vision_lost(self, now: float) -> None:
        """The next vision process will take everyone in view for a new visitor."""
        if now > self._same_visit_until:
            self._may_have_stayed.clear()
        self._may_have_stayed |= self._matched
        self._matched.clear()
        self._same_visit_until = math.inf
