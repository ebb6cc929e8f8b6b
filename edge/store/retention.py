"""When journal entries expire. A date can be trusted and wrong, and a deletion is for good.

An entry goes once either of two measures shows that `keep_days` have passed:

- The door's running time since the entry. This needs no date, and never runs ahead of real time.
- The entry's own time, unless it was written since the door took its date from a source that
  anyone can set wrong. Only NTP shows how long a door was switched off.
"""

import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from edge.store.journal import DAY, Journal, Stamp
from edge.system.private import write_private

_RACE_SECONDS = 60


class _Checkpoint(msgspec.Struct, frozen=True):
    """The journal's first and last entries at one moment."""

    running: float
    oldest: Stamp
    newest: Stamp


class _Unverified(msgspec.Struct, frozen=True):
    """A period in which the date came from the owner or a battery clock."""

    after: Stamp | None
    """The last entry that was dated before it."""
    began: float
    last_seen: float


class _State(msgspec.Struct):
    running: float = 0.0
    """Seconds for which the door has run, in all."""
    checkpoints: list[_Checkpoint] = []
    unverified: _Unverified | None = None


class Retention:
    def __init__(self, journal: Journal, path: Path, keep_days: int) -> None:
        self._journal = journal
        self._path = path
        self._keep = keep_days * DAY
        self._lock = threading.Lock()
        self._counted_to = time.monotonic()
        try:
            self._state = msgspec.json.decode(path.read_bytes(), type=_State)
        except (OSError, msgspec.DecodeError):
            self._state = _State()
        self._saved = self._summary()

    def expire(self, now: float | None, *, verified: bool) -> None:
        """`now` is the trusted Unix time, if there is one, and `verified` says that NTP gave it."""
        if now is not None and not verified:
            self.note_unverified(now)
        with self._lock:
            self._count()
            self._expire_by_running_time()
            state, period = self._state, self._state.unverified
            if period and state.running - period.last_seen > self._keep + 2 * DAY:
                period = state.unverified = None  # the checkpoints have dealt with its entries
            self._save()
            if now is not None and period is None:
                self._journal.expire(now)
            elif now is not None and period and period.after:
                at_least = period.after[1] + state.running - period.began
                self._journal.expire(now if verified else min(now, at_least), period.after)

    def note_unverified(self, now: float) -> None:
        """Entries are being dated by a clock that reads `now`, and that may be wrong."""
        with self._lock:
            running = self._count()
            if period := self._state.unverified:
                self._state.unverified = replace(period, last_seen=running)
            else:
                # Another thread may have dated an entry by this clock already.
                last = self._journal.newest_dated_outside(now - _RACE_SECONDS, now + _RACE_SECONDS)
                self._state.unverified = _Unverified(last, running, running)
            self._save()

    def _expire_by_running_time(self) -> None:
        running, checkpoints = self._state.running, self._state.checkpoints
        while checkpoints and running - checkpoints[0].running >= self._keep:
            due = checkpoints[0]
            self._journal.delete_between(due.oldest, due.newest)
            del checkpoints[0]
        wanted = not checkpoints or running - checkpoints[-1].running >= DAY
        if wanted and (ends := self._journal.ends()):
            checkpoints.append(_Checkpoint(running, *ends))

    def _count(self) -> float:
        now = time.monotonic()
        self._state.running += now - self._counted_to
        self._counted_to = now
        return self._state.running

    def _summary(self) -> object:
        """What is worth a write to the disk: the seconds that one command takes are not."""
        state = self._state
        return state.running // 60, state.unverified is None

    def _save(self) -> None:
        if self._summary() == self._saved:
            return
        # A full disk has its own alarm, and needs the deletions all the more.
        with suppress(OSError):
            with write_private(self._path) as file:
                file.write(msgspec.json.encode(self._state))
            self._saved = self._summary()
