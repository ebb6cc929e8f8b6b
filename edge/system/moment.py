"""The time, as far as the door can be sure of it."""

from datetime import datetime
from typing import NamedTuple

import msgspec


class Moment(NamedTuple):
    steady: float
    """Seconds on a clock that never steps. Every deadline is on this one."""
    local: datetime | None = None
    """In the site's time zone. None while the clock is not known to be right."""
    boot: str = ""
    """Steady times can be compared only within one boot."""


class OwnerTime(msgspec.Struct, frozen=True):
    """The owner has given the time, which holds until the system's steps or the power goes."""

    boot: str
    offset: float
    """The system's time less the monotonic clock's."""
    correction: float = 0.0
    """What to add to the system's time, which the service has no right to set."""
