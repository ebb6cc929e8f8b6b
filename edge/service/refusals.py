"""The portraits of the latest refused faces, which an owner may teach. They stay in memory."""

import threading
import time
from collections import deque
from typing import NamedTuple

MOST_HELD = 50
HELD_SECONDS = 86_400


class _Held(NamedTuple):
    earliest: float
    latest: float
    expires: float
    jpeg: bytes


class RefusalPortraits:
    """An entry has no id until it is on the disk, so its portrait is found by its time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: deque[_Held] = deque(maxlen=MOST_HELD)

    def hold(self, jpeg: bytes, earliest: float, latest: float) -> None:
        """The entry was recorded between these two times."""
        with self._lock:
            self._held.append(_Held(earliest, latest, time.monotonic() + HELD_SECONDS, jpeg))

    def of(self, entry_time: float) -> bytes | None:
        self.expire()
        with self._lock:
            return next((h.jpeg for h in self._held if h.earliest <= entry_time <= h.latest), None)

    def expire(self) -> None:
        with self._lock:
            while self._held and self._held[0].expires <= time.monotonic():
                self._held.popleft()

    def clear(self) -> None:
        with self._lock:
            self._held.clear()
