"""What the door tells a smart lock's driver, and what the driver says of the bolt."""

from enum import StrEnum

import msgspec

LEASE_SECONDS = 2.0
"""An order releases the lock for no longer than this, so a door that stalls is locked."""


class BoltState(StrEnum):
    LOCKED = "locked"
    UNLOCKED = "unlocked"
    JAMMED = "jammed"
    UNKNOWN = "unknown"


class BoltOrder(msgspec.Struct, frozen=True):
    """The latch as it stood `at` one moment. Times are monotonic, which all processes share."""

    at: float
    pulse_ends: float | None = None
    standing: bool = False
    """Released for a fire or a hold."""
    secured_at: float | None = None
    """When the owner last asked for it to be locked, whoever had opened it."""

    def releases(self, now: float) -> bool:
        in_pulse = self.pulse_ends is not None and now < self.pulse_ends
        return now - self.at <= LEASE_SECONDS and (self.standing or in_pulse)


class BoltReport(msgspec.Struct, frozen=True):
    state: BoltState
    by_hand: bool = False
    """No command of the door's put it in this state."""
    alarm: str | None = None
    faults: tuple[str, ...] = ()
    """What has gone wrong since the last report."""
    connected: bool = False
