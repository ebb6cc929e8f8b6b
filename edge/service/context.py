"""The rules, the journal and the bundle, kept in step with each other and with the door."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from edge.domain.door.alarms import Trouble
from edge.domain.events import Event, Fault
from edge.domain.imports import with_bundle
from edge.domain.rules import Rules
from edge.service.bundles import Bundles
from edge.service.link import Link
from edge.service.snapshots import digest, snapshots_of_others
from edge.store.journal import Journal, JournalError
from edge.store.journal_writer import Scribe
from edge.store.portraits import album_path
from edge.store.retention import Retention
from edge.store.rules import NewerRulesError, Rulebook
from edge.system.clock import Clock
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.private import shred
from edge.system.settings.config import Config

_VERIFY_SECONDS = 30.0
_EXPIRE_SECONDS = 3600.0
_RETRY_ERASURE_SECONDS = 10.0
_LOST = "the access rules are damaged, so all are refused. Restore a backup, or allow each person"
_NO_CLOCK = (
    "the time is not known to be right, so schedules and visitors are refused. Connect the "
    "network, or check the time and run `facelatch clock --set TIME`"
)


class UnsavedError(FacelatchError):
    """A change is in force, but not on the card."""


class Records:
    def __init__(self, places: Places, config: Config) -> None:
        self.places = places
        self.config = config
        self.link = Link()
        self.clock = Clock(config.site)
        self.journal = Journal(places.journal, config.journal)
        self.journal.on_damage = lambda cause: self.tell(Fault(cause))
        self.scribe = Scribe(self.journal, self.clock.read)
        self.retention = Retention(
            self.journal, places.state / "retention.json", config.journal.keep_days
        )
        self.bundles = Bundles(places, config.faces)
        self.bundle_lock = threading.RLock()
        """For slow work on the bundle. A revocation never waits for it."""
        self._rules_lock = threading.RLock()
        self._rulebook = Rulebook(places)
        self._unreadable: str | None = None
        self._unsaved: str | None = None
        self._unerased: str | None = None
        self._screened: tuple[frozenset[str], set[bytes]] = frozenset(), set()
        self._last_witness: str | None = None
        self._verify_at = self._expire_at = self._erase_at = -math.inf
        self.rules = self._load()

    def tell(self, event: Event) -> None:
        self.scribe.record(event)
        self.link.announce(event)

    def change(self, edit: Callable[[Rules], Rules]) -> Rules:
        """In force first and saved second, so that a broken card cannot keep anyone admitted."""
        with self._rules_lock:
            if self._unreadable:
                raise FacelatchError(self._unreadable)
            word = self.rules.clock_word
            self.rules = replace(edit(self.rules), generation=self.rules.generation + 1)
            self.link.adopt(self.rules)
            self._save()
            if self.rules.clock_word != word:  # a stopped door is not tended after the command
                with suppress(JournalError):
                    self.retention.note_unverified(self.clock.time())
            if self._unsaved:
                self.link.alarm(Trouble.RULES, self._unsaved)
                raise UnsavedError(self._unsaved)
            return self.rules

    def troubles(self) -> dict[Trouble, str | None]:
        clock_missed = self.clock.witness is None and self.rules.needs_clock
        lost = _LOST if self.rules.lost else None
        return {
            Trouble.RULES: self._unreadable or self._unsaved or lost,
            Trouble.JOURNAL: self.scribe.failure,
            Trouble.ERASURE: self._unerased,
            Trouble.CLOCK: _NO_CLOCK if clock_missed else None,
        }

    def tend(self) -> None:
        """Mend what can be mended, and raise the alarm about the rest."""
        now = time.monotonic()
        self.clock.check(self.rules.clock_word)
        if self._rulebook.was_touched() or self._unsaved or now >= self._verify_at:
            self._verify_at = now + _VERIFY_SECONDS
            self._verify_rules()
        if self.rules.erasing and now >= self._erase_at:
            self._erase_at = now + _RETRY_ERASURE_SECONDS
            self.erase()
        if self.clock.witness != self._last_witness or now >= self._expire_at:
            self._expire_at = now + _EXPIRE_SECONDS
            self._expire_journal()
        for trouble, cause in self.troubles().items():
            self.link.alarm(trouble, cause)

    def erase(self) -> str | None:
        """Remove every trace of the forgotten. Returns what stands in the way."""
        with self.bundle_lock:
            names = self.rules.erasing
            try:
                for name in names:
                    shred(album_path(self.places, name))
                others = self._snapshots_of_others(names)
                self._erase_templates()
                if not self.scribe.flush():
                    raise JournalError(self.scribe.failure or "the journal is busy.")
                for name in names:
                    self.journal.erase(name, lambda jpeg: digest(jpeg) in others)
                self.change(lambda rules: replace(rules, erasing=rules.erasing - names))
                self._unerased, self._screened = None, (frozenset(), set())
            except (FacelatchError, OSError) as error:
                self._unerased = f"a forgotten person is refused, but not yet erased: {error}"
            return self._unerased

    def _snapshots_of_others(self, names: frozenset[str]) -> set[bytes]:
        """Remembered for a second attempt, which may no longer have their templates."""
        if self._screened[0] != names:
            self.scribe.flush()
            self._screened = names, snapshots_of_others(self.journal, self.places.bundle, names)
        return self._screened[1]

    def _erase_templates(self) -> None:
        if not self.bundles.is_sound():
            shred(self.places.bundle)  # of no use, but its templates may be whole
            self.link.reload()
        elif any(map(self.rules.has_forgotten, self.bundles.people() or ())):
            with self.bundles.fitted(self.places.bundle, self.rules) as (draft, _):
                self.bundles.swap_in(draft)
            self.link.reload()

    def _load(self) -> Rules:
        try:
            rules = self._rulebook.load()
            self._unreadable = None
        except NewerRulesError as error:
            self._unreadable = str(error)
            rules = Rules(had_bundle=True, lost=True)
        # A power cut can part the two. Whoever is in the bundle alone waits for approval.
        people = self.bundles.people()
        return rules if people is None else with_bundle(rules, people)

    def _verify_rules(self) -> None:
        with self._rules_lock:
            if self.rules.generation == 0:  # nothing to write, and the card may read better now
                if self.rules.lost and not (again := self._load()).lost:
                    self.rules = again
                    self.link.adopt(again)
            elif self._unsaved or not self._rulebook.holds(self.rules):
                damaged = self._unsaved is None
                self._save()
                if damaged and self._unsaved is None:
                    self.tell(Fault("a copy of the access rules was damaged or old, and is mended"))

    def _save(self) -> None:
        try:
            self._rulebook.save(self.rules)
            self._unsaved = None
        except OSError as error:
            self._unsaved = (
                f"cannot save the access rules in {self.places.state}: {error.strerror}. A running "
                "door obeys the change and keeps trying, but a power cut would undo it."
            )

    def _expire_journal(self) -> None:
        now, witness = self.clock.time(), self.clock.witness
        self._last_witness = witness
        try:
            self.retention.expire(now if witness else None, verified=witness == "NTP")
        except JournalError:
            self._expire_at = time.monotonic() + _VERIFY_SECONDS
