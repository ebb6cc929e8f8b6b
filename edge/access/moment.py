"""The time, as far as the door can be sure of it."""

from datetime import datetime
from typing import NamedTuple


class Moment(NamedTuple):
    steady: float
    """Seconds on a clock that never steps. Every deadline is on this one."""
    local: datetime | None = None
    """In the site's time zone. None while the clock is not known to be right."""
    boot: str = ""
    """Steady times can be compared only within one boot."""
