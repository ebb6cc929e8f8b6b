"""When the lock is released: for a grant, a request to exit (REX), a fire or a hold.

Nothing else decides that.
"""

from edge.domain.bolt import BoltOrder
from edge.domain.events import EXIT, PULSE_ENDED, Lock, Say, Unlock


class Latch:
    def __init__(self, pulse_seconds: float, say: Say) -> None:
        self._pulse_seconds = pulse_seconds
        self._say = say
        # The way out has a deadline of its own, which nothing done to a grant can shorten.
        self._exit_ends: float | None = None
        self._grant_ends: float | None = None
        self._standing: set[str] = set()
        self._secured_at: float | None = None
        self.grant: Unlock | None = None

    @property
    def released(self) -> bool:
        return self.next_deadline is not None or bool(self._standing)

    @property
    def next_deadline(self) -> float | None:
        return min(self._deadlines(), default=None)

    def order(self, now: float) -> BoltOrder:
        """For a smart lock to follow."""
        pulse_ends = max(self._deadlines(), default=None)
        return BoltOrder(now, pulse_ends, bool(self._standing), self._secured_at)

    def secure(self, now: float) -> None:
        """Unless it is released, lock a smart lock that was opened by hand."""
        self._secured_at = now

    def pulse(self, unlock: Unlock, now: float) -> None:
        """In mid-pulse it starts the pulse afresh; pulses never add up."""
        if unlock.reason == EXIT:
            self._exit_ends = now + self._pulse_seconds
        else:
            self.grant, self._grant_ends = unlock, now + self._pulse_seconds
        self._say(unlock)

    def keep_released(self, reason: str, wanted: bool) -> None:
        """For a fire, or to hold the door open."""
        if wanted and reason not in self._standing:
            self._standing.add(reason)
            self._say(Unlock(reason))
        elif not wanted and reason in self._standing:
            self._standing.remove(reason)
            self._say_if_locked(f"{reason} ended")

    def tick(self, now: float) -> None:
        self.end_pulses(
            PULSE_ENDED,
            grant=self._grant_ends is not None and now >= self._grant_ends,
            way_out=self._exit_ends is not None and now >= self._exit_ends,
        )

    def end_pulses(self, reason: str, *, grant: bool = True, way_out: bool = False) -> None:
        was_released = self.released
        if grant:
            self.grant = self._grant_ends = None
        if way_out:
            self._exit_ends = None
        if was_released:
            self._say_if_locked(reason)

    def shut(self) -> None:
        if self.released:
            self._standing.clear()
            self.grant = self._grant_ends = self._exit_ends = None
            self._say(Lock("daemon stopped"))

    def _deadlines(self) -> list[float]:
        return [ends for ends in (self._exit_ends, self._grant_ends) if ends is not None]

    def _say_if_locked(self, reason: str) -> None:
        if not self.released:
            self._say(Lock(reason))
