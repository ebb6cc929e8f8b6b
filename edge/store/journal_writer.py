"""Writing the journal on a thread of its own: a slow or broken disk must not hold the relay."""

import threading
import time
from collections import deque
from collections.abc import Callable

from edge.domain import events
from edge.store.entries import Entry
from edge.store.journal import Journal, JournalError

BACKLOG = 10_000
_BACKLOG_WITH_PICTURES = 100
_RETRY_SECONDS = 1.0


class JournalWriter:
    def __init__(self, journal: Journal, read_clock: Callable[[], tuple[float, bool]]) -> None:
        """`read_clock` gives the door's time, and whether that is known to be right."""
        self._journal = journal
        self._read_clock = read_clock
        self._changed = threading.Condition()
        self._waiting: deque[Entry] = deque()
        self._lost = 0
        self.failure: str | None = None
        threading.Thread(target=self._write_entries, name="journal", daemon=True).start()

    def record(self, event: events.Event, picture: bytes | None = None) -> None:
        with self._changed:
            if len(self._waiting) >= BACKLOG:
                self._lost += 1
                return
            kept = picture if len(self._waiting) < _BACKLOG_WITH_PICTURES else None
            self._waiting.append(Entry.of(event, *self._read_clock(), kept))
            self._changed.notify_all()

    def flush(self, seconds: float = 2.0) -> bool:
        """Wait until all that is recorded so far is on disk, unless the journal is failing."""
        with self._changed:
            last = self._waiting[-1] if self._waiting else None

            def written() -> bool:
                return not any(entry is last for entry in self._waiting)

            return self._changed.wait_for(lambda: written() or self.failure, seconds) is True

    def _write_entries(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                batch = list(self._waiting)
            failure = None
            try:
                self._journal.append(batch)
            except JournalError as error:
                failure, batch = str(error), []
            with self._changed:
                self.failure = failure
                for _ in batch:
                    self._waiting.popleft()
                if self._lost and batch:
                    lost, self._lost = self._lost, 0
                    self.record(events.Fault(f"{lost} events could not be kept in the journal"))
                self._changed.notify_all()
            if failure:
                time.sleep(_RETRY_SECONDS)
