"""Whether the clock is right. A Pi boots with a plausible date that may be months old."""

import os
import subprocess
import time
from datetime import datetime
from pathlib import Path

from edge.access.moment import Moment
from edge.access.rules import ClockWord
from edge.config import SiteConfig

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_BATTERY_CLOCK = Path("/sys/class/rtc/rtc0/since_epoch")
_STEP_SECONDS = 5.0
_EARLIEST = 1_767_225_600  # 2026: a flat battery restarts a clock at 1970 or 2000
_FIRST_RETRY, _LONGEST_RETRY = 2.0, 60.0


class Clock:
    """Trust is given to the gap between the wall clock and the steady one, so a step ends it."""

    def __init__(self, site: SiteConfig) -> None:
        self.zone = site.zone()
        self._has_battery = site.battery_clock
        self._boot = _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else os.urandom(8).hex()
        self._vouched: tuple[str, float] | None = None
        self._retry_at, self._retry_delay = 0.0, _FIRST_RETRY

    def now(self) -> Moment:
        # Without a zone it stays naive, which is how the system's own clock changes are followed.
        local = datetime.fromtimestamp(time.time(), self.zone) if self.witness else None
        return Moment(time.monotonic(), local, self._boot)

    @property
    def witness(self) -> str | None:
        """Who says that the clock is right."""
        vouched = self._vouched
        return vouched[0] if vouched and abs(_offset() - vouched[1]) < _STEP_SECONDS else None

    def owners_word(self) -> ClockWord:
        return ClockWord(self._boot, _offset())

    def check(self, word: ClockWord | None) -> None:
        """Look for a witness. This can wait on the system."""
        offset = _offset()
        if self.witness:
            self._retry_at, self._retry_delay = 0.0, _FIRST_RETRY
        elif word and word.boot == self._boot and abs(offset - word.offset) < _STEP_SECONDS:
            self._vouched = "the owner", word.offset
        elif self._has_battery and _battery_clock_agrees():
            self._vouched = "the battery clock", offset
        elif time.monotonic() >= self._retry_at:
            self._retry_at = time.monotonic() + self._retry_delay
            self._retry_delay = min(2 * self._retry_delay, _LONGEST_RETRY)
            if _ntp_is_synchronised() and abs(_offset() - offset) < _STEP_SECONDS:
                self._vouched = "NTP", offset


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
    command = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
    # Given the socket, timedatectl would send systemd its own errors as the door's.
    environment = {key: value for key, value in os.environ.items() if key != "NOTIFY_SOCKET"}
    try:
        answer = subprocess.run(command, capture_output=True, timeout=5, env=environment)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return answer.stdout.strip() == b"yes"
