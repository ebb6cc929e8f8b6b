"""The door's own chores: check the clock and the copies, finish erasures, expire entries."""

import math
import time
from contextlib import suppress

from edge.domain.door.alarms import Trouble
from edge.domain.events import Fault
from edge.service.codes import tidy_codes
from edge.service.context import Context
from edge.service.live_rules import UnsavedError
from edge.service.site_upkeep import close_old_epoch, doors_trouble, roster_trouble
from edge.store import upgrade_copy
from edge.store.journal import JournalError

_VERIFY_SECONDS = 30.0
_EXPIRE_SECONDS = 3600.0
_RETRY_ERASURE_SECONDS = 10.0
_NO_CLOCK = "the time is not known to be right, so schedules and visitors are refused."


def troubles(door: Context) -> dict[Trouble, str | None]:
    clock_missed = door.clock.source is None and door.rules.needs_clock
    return {
        Trouble.RULES: door.live.trouble,
        Trouble.ROSTER: roster_trouble(door),
        Trouble.DOORS: doors_trouble(door),
        Trouble.KEY: door.key.trouble,
        Trouble.JOURNAL: door.writer.failure,
        Trouble.ERASURE: door.eraser.failure,
        Trouble.NOTIFICATIONS: door.outbox.trouble,
        Trouble.CLOCK: _NO_CLOCK if clock_missed else None,
    }


def recover_faces(door: Context) -> None:
    """At the start, after whatever a kill may have cut short."""
    with door.gallery.lock:
        if not door.rules.erasing:  # which first needs their templates, to sort the snapshots
            door.prune_faces()
        known = door.gallery.owners()
        missing = sum(1 for p in door.rules.people.values() if p.face and p.face.id not in known)
        if missing and door.gallery.manifest():
            door.report(Fault(f"faces with no template: {missing}. Install the bundle again."))


class Maintenance:
    def __init__(self, door: Context) -> None:
        self._door = door
        self._last_source: str | None = None
        self._verify_at = self._expire_at = self._erase_at = -math.inf

    def run_once(self) -> None:
        """Mend what can be mended, and raise the alarm about the rest."""
        door, now = self._door, time.monotonic()
        close_old_epoch(door)
        door.clock.check(door.rules.owner_time)
        door.gallery.refusals.expire()
        door.gallery.visitors.expire()
        if door.live.is_in_doubt or now >= self._verify_at:
            self._verify_at = now + _VERIFY_SECONDS
            if door.live.verify():
                door.report(Fault("a copy of the access rules was damaged or old, and is mended"))
        if door.rules.erasing and now >= self._erase_at:
            self._erase_at = now + _RETRY_ERASURE_SECONDS
            door.eraser.erase()
        if door.clock.source:
            with suppress(UnsavedError):  # which has its alarm
                tidy_codes(door)
        if door.clock.source != self._last_source or now >= self._expire_at:
            self._expire_at = now + _EXPIRE_SECONDS
            self._expire()
        for trouble, cause in troubles(door).items():
            door.link.alarm(trouble, cause)
        if door.config.web:
            door.directory.index(door.rules)  # or the first list of people would wait for it

    def _expire(self) -> None:
        door = self._door
        source = self._last_source = door.clock.source
        with suppress(OSError):  # a disk that refuses this has its alarm from the journal
            upgrade_copy.expire(door.places.state)
        door.live.compact()
        door.writer.flush()
        try:
            door.retention.expire(door.clock.time() if source else None, verified=source == "NTP")
            if door.config.web:
                door.journal.summarise()
        except JournalError:
            self._expire_at = time.monotonic() + _VERIFY_SECONDS
