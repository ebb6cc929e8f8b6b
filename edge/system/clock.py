"""The door's time, and whether it is right. A Pi boots with a date that may be months old."""

import os
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from edge.system.errors import FacelatchError, InstallerError
from edge.system.moment import Moment, OwnerTime
from edge.system.processes import output_of
from edge.system.settings.config import SiteConfig

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_BATTERY_CLOCK = Path("/sys/class/rtc/rtc0/since_epoch")
_STEP_SECONDS = 5.0
_EARLIEST = 1_767_225_600  # 2026: a flat battery restarts a clock at 1970 or 2000
_LATEST = 4_102_444_800  # 2100
_FIRST_RETRY, _LONGEST_RETRY = 2.0, 60.0


class _Trust(NamedTuple):
    source: str
    offset: float
    correction: float = 0.0


class Clock:
    """Trust is given to the gap between the wall clock and the steady one, so a step ends it.

    The owner may give a time other than the system's. The correction ends with that trust.
    """

    def __init__(self, site: SiteConfig) -> None:
        self.zone = site.zone()
        self._has_battery = site.battery_clock
        self._boot = _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else os.urandom(8).hex()
        self._vouched: _Trust | None = None
        self._retry_at, self._retry_delay = 0.0, _FIRST_RETRY

    def read(self) -> tuple[float, bool]:
        """The door's Unix time, and whether it is known to be right."""
        system, trust = time.time(), self._trust()
        return (system + trust.correction, True) if trust else (system, False)

    def time(self) -> float:
        """Use this in place of `time.time`, for anything that the door records or shows."""
        return self.read()[0]

    def now(self) -> Moment:
        unix, is_known = self.read()
        # Without a zone it stays naive, which is how the system's own clock changes are followed.
        local = datetime.fromtimestamp(unix, self.zone) if is_known else None
        return Moment(time.monotonic(), local, self._boot)

    @property
    def source(self) -> str | None:
        """Who says that the clock is right."""
        trust = self._trust()
        return trust.source if trust else None

    def owner_time(self, unix_time: float | None = None) -> OwnerTime:
        """That it is `unix_time`, or else that the door's time is right."""
        if unix_time is None:
            trust = self._trust()
            return OwnerTime(self._boot, _offset(), trust.correction if trust else 0.0)
        given = OwnerTime(self._boot, _offset(), unix_time - time.time())
        if not _EARLIEST <= unix_time < _LATEST:
            raise FacelatchError("that cannot be today's date. Check the year.")
        if _ntp_is_synchronised():
            raise InstallerError(
                "the door takes its time from the network, so only its time zone can be wrong.",
                "Check `site.time_zone` in door.toml.",
            )
        return given

    def adopt(self, given: OwnerTime) -> None:
        self._retry_at, self._retry_delay = 0.0, _FIRST_RETRY
        self._vouched = _Trust("the owner", given.offset, given.correction)

    def check(self, given: OwnerTime | None) -> None:
        """Look for a source of trusted time. This can wait on the system."""
        offset = _offset()
        if self.source is None:
            if given and given.boot == self._boot and abs(offset - given.offset) < _STEP_SECONDS:
                self.adopt(given)
            elif self._has_battery and _battery_clock_agrees():
                self._vouched = _Trust("the battery clock", offset)
        # NTP overrules a correction, even where it finds no need to step the system's clock.
        if (trust := self._trust()) and not trust.correction:
            self._retry_at, self._retry_delay = 0.0, _FIRST_RETRY
        elif time.monotonic() >= self._retry_at:
            self._retry_at = time.monotonic() + self._retry_delay
            self._retry_delay = min(2 * self._retry_delay, _LONGEST_RETRY)
            if _ntp_is_synchronised() and abs(_offset() - offset) < _STEP_SECONDS:
                self._vouched = _Trust("NTP", offset)

    def _trust(self) -> _Trust | None:
        vouched = self._vouched
        return vouched if vouched and abs(_offset() - vouched.offset) < _STEP_SECONDS else None


def system_time_zone() -> str | None:
    """Its name, where the system tells."""
    named = os.environ.get("TZ") or os.path.realpath("/etc/localtime")
    with suppress(ValueError):
        return SiteConfig(named.removeprefix(":").rpartition("zoneinfo/")[2]).time_zone
    return None


def _offset() -> float:
    return time.time() - time.monotonic()


def _battery_clock_agrees() -> bool:
    try:
        kept = int(_BATTERY_CLOCK.read_text())
    except (OSError, ValueError):
        return False
    return kept > _EARLIEST and abs(kept - time.time()) < _STEP_SECONDS


def _ntp_is_synchronised() -> bool:
    """The kernel's own flag, whichever program keeps the time. The unit may not read it itself."""
    return output_of("timedatectl", "show", "--property=NTPSynchronized", "--value") == "yes"
