"""How far through the journal one recipient of notifications has got."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from edge.store.entries import Entry, Query
from edge.store.journal import Journal, Stamp
from edge.system.private import write_private

BATCH = 100
_SAVE_SECONDS = 60.0


class _Stored(msgspec.Struct, frozen=True):
    version: Literal[1]
    last: Stamp


class JournalCursor:
    def __init__(self, journal: Journal, state: Path, recipient_id: str, start: Stamp) -> None:
        """If the stored place is lost it goes back to `start`, which repeats and never skips."""
        self._journal = journal
        self._path = state / f"notified-{recipient_id}.json"
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            start = msgspec.json.decode(self._path.read_bytes(), type=_Stored).last
        self._last = self._saved = start
        self._saved_at = time.monotonic()

    def unread(self) -> list[Entry]:
        """The next batch, oldest first. Restored entries, whose ids are below 1, are no news."""
        if (place := self._last[0]) > 0:
            found = self._journal.read(Query(after=place - 1, limit=BATCH + 1))
            if found and (found[0].id, found[0].time) == self._last:
                return found[1:]
        return self._journal.read(Query(after=self._last_of_the_past(), limit=BATCH))

    def _last_of_the_past(self) -> int:
        """Its own entry is gone. If that expired, or the journal started afresh, all the rest is
        newer. A journal that went back with an upgrade still has earlier ones."""
        place, last_time = self._last
        query = Query(before=place, until=last_time, limit=1)
        earlier = self._journal.read(query) if place > 1 else []
        return max([0, *(entry.id or 0 for entry in earlier if entry.clock_known)])

    def advance(self, entry: Entry) -> None:
        self._last = entry.id or 0, entry.time

    def save(self, *, at_once: bool) -> None:
        """Unless something has been sent it can wait, which spares the card."""
        is_due = at_once or time.monotonic() - self._saved_at >= _SAVE_SECONDS
        if is_due and self._last != self._saved:
            with suppress(OSError):  # a full card must not stop the news
                with write_private(self._path) as file:
                    file.write(msgspec.json.encode(_Stored(1, self._last)))
                self._saved = self._last
            self._saved_at = time.monotonic()

    def delete(self) -> None:
        with suppress(OSError):
            self._path.unlink()
