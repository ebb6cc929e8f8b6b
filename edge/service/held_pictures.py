"""The pictures of the last few visits. They stay in memory, and only for a while."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec.structs import replace

from edge.domain.events import Event
from edge.store.entries import Entry

MOST_HELD = 50
Key = TypeVar("Key")


class _HeldPictures(Generic[Key]):
    seconds: float

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: deque[tuple[float, Key, bytes]] = deque(maxlen=MOST_HELD)

    def expire(self) -> None:
        with self._lock:
            while self._held and self._held[0][0] <= time.monotonic():
                self._held.popleft()

    def clear(self) -> None:
        with self._lock:
            self._held.clear()

    def _add(self, key: Key, jpeg: bytes) -> None:
        with self._lock:
            self._held.append((time.monotonic() + self.seconds, key, jpeg))

    def _newest(self, fits: Callable[[Key], bool]) -> bytes | None:
        self.expire()
        with self._lock:
            return next((jpeg for _, key, jpeg in reversed(self._held) if fits(key)), None)


class RefusalPortraits(_HeldPictures[tuple[float, float]]):
    """For an owner to teach. An entry has no id until it is on the disk, so its portrait is found
    by its time."""

    seconds = 86_400

    def hold(self, jpeg: bytes, earliest: float, latest: float) -> None:
        """The entry was recorded between these two times."""
        self._add((earliest, latest), jpeg)

    def of(self, entry_time: float) -> bytes | None:
        return self._newest(lambda span: span[0] <= entry_time <= span[1])


class VisitorPictures(_HeldPictures[Event]):
    """For whoever passes events on. An event's box and score tell two visitors apart."""

    seconds = 120

    def hold(self, event: Event, jpeg: bytes) -> None:
        self._add(event, jpeg)

    def of(self, event: Event) -> bytes | None:
        return self._newest(lambda held: held == event)

    def behind(self, entry: Entry) -> bytes | None:
        """By the event's entry in the journal, which has its score but not its box."""
        wanted = replace(entry, id=None)
        return self._newest(
            lambda held: Entry.of(held, entry.time, entry.clock_known, None) == wanted
        )
