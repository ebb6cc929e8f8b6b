"""The faces of the last few visits, for whoever passes on their events. They stay in memory."""

import threading
import time
from collections import deque
from typing import NamedTuple

from edge.domain.events import Event

MOST_HELD = 50
HELD_SECONDS = 120


class _Held(NamedTuple):
    event: Event
    expires: float
    jpeg: bytes


class VisitorPictures:
    """A picture is found by its event, whose box and score tell two visitors apart."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: deque[_Held] = deque(maxlen=MOST_HELD)

    def hold(self, event: Event, jpeg: bytes) -> None:
        with self._lock:
            self._held.append(_Held(event, time.monotonic() + HELD_SECONDS, jpeg))

    def of(self, event: Event) -> bytes | None:
        self.expire()
        with self._lock:
            return next((held.jpeg for held in reversed(self._held) if held.event == event), None)

    def expire(self) -> None:
        with self._lock:
            while self._held and self._held[0].expires <= time.monotonic():
                self._held.popleft()

    def clear(self) -> None:
        with self._lock:
            self._held.clear()
