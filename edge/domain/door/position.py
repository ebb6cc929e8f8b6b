"""The door's position, from its contact, and the forced-open and held-open alarms."""

import math

from edge.domain.door.alarms import Alarms, Trouble
from edge.system.settings.config import DoorContact

GRACE_SECONDS = 2.0
"""A door pushed at the pulse's last instant, or bouncing off its frame, has not been forced."""
BOLT_REPORT_SECONDS = 3.0
"""A smart lock that is turned by hand may say so only after the door has opened."""


class DoorPosition:
    def __init__(self, contact: DoorContact, alarms: Alarms, patience: float = 0) -> None:
        """A door is not called forced if it proves to be released within `patience` seconds."""
        self._patience = patience
        self._forced_at = math.inf
        self._contact = contact
        self._alarms = alarms
        self.is_open: bool | None = None
        self._released_at = -math.inf
        self._open_since = math.inf
        self._passed_through = False

    def pulsed(self) -> None:
        """Only an opening from now on uses this pulse up."""
        self._passed_through = False

    def moved(self, is_open: bool, now: float) -> bool:
        """Whether someone has now gone through and shut it."""
        was_shut, self.is_open = self.is_open is False, is_open
        self._open_since = now if is_open else math.inf
        if not is_open:
            self._alarms.set(Trouble.FORCED_OPEN, None)
            return self._passed_through
        self._passed_through = True
        if was_shut and now - self._released_at > GRACE_SECONDS and self._contact.forced_open_alarm:
            self._forced_at = min(self._forced_at, now + self._patience)
            self._raise_if_forced(now)
        return False

    def tick(self, now: float, *, released: bool, may_stand_open: bool) -> None:
        if released:
            self._released_at, self._forced_at = now, math.inf
        self._raise_if_forced(now)
        if may_stand_open and self.is_open:
            self._open_since = now
        limit = self._contact.held_open_seconds
        too_long = now - self._open_since >= limit
        self._alarms.set(Trouble.HELD_OPEN, f"open for over {limit:g} s" if too_long else None)

    def _raise_if_forced(self, now: float) -> None:
        if now >= self._forced_at:
            self._forced_at = math.inf
            self._alarms.set(Trouble.FORCED_OPEN, "the door opened while it was locked")
            if not self.is_open:
                self._alarms.set(Trouble.FORCED_OPEN, None)
