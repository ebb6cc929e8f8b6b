"""The rules in force, kept in step with their copies on disk."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from edge.domain.changes import Actor, ChangeRecord, changes_between
from edge.domain.credentials import Face
from edge.domain.people import Person, Roster
from edge.domain.rules import Rules
from edge.service.gallery import Gallery
from edge.store.records import NewerRulesError
from edge.store.rules import RulesStore
from edge.system.collector import bulk_work
from edge.system.errors import FacelatchError
from edge.system.places import Places

_BATCH = 200
_LOST = "the access rules are damaged, so all are refused. Restore a backup, or allow each person"


class UnsavedError(FacelatchError):
    """A change is in force, but not on disk."""


class LiveRules:
    def __init__(
        self,
        places: Places,
        gallery: Gallery,
        clock: Callable[[], float],
        put_in_force: Callable[[Rules], None],
    ) -> None:
        self._folder = places.state
        self._gallery = gallery
        self._clock = clock
        self._put_in_force = put_in_force
        self._store = RulesStore(places, gallery.labels)
        self._lock = threading.RLock()
        self._unreadable: str | None = None
        self._unsaved: str | None = None
        self.rules = self._load()

    @property
    def trouble(self) -> str | None:
        return self._unreadable or self._unsaved or (_LOST if self.rules.lost else None)

    @property
    def is_settled(self) -> bool:
        """Neither a power cut nor going back to the last release could bring other rules back."""
        return not (self.trouble or self._store.is_version_1)

    @property
    def is_in_doubt(self) -> bool:
        return bool(self._unsaved) or self._store.was_touched()

    def change(
        self,
        actor: Actor,
        action: str,
        edit: Callable[[Rules], Rules],
        restored: Sequence[ChangeRecord] = (),
    ) -> Rules:
        """In force first and saved second, so that a broken disk cannot keep anyone admitted.

        `restored` are records from a backup's log, which are numbered afresh and go first.
        """
        with self._lock, bulk_work() as spent:
            if self._unreadable:
                raise FacelatchError(self._unreadable)
            old = self.rules
            new = edit(old)
            changes = [replace(c, id=n) for n, c in enumerate(restored, old.generation + 1)]
            logged = replace(old, generation=old.generation + len(changes))
            changes += changes_between(logged, new, actor, action, self._clock())
            spent += changes
            self.rules = new = replace(new, generation=changes[-1].id)
            self._put_in_force(new)
            self._save(partial(self._store.commit, old, new, changes))
            changes.clear()
            return new

    def saved(self) -> Rules:
        """The rules, once any change in hand has been written."""
        with self._lock:
            return self.rules

    def changes(self, after: int, limit: int) -> list[ChangeRecord]:
        with self._lock:
            return self._store.changes(after, limit)

    def every_change(self) -> Iterator[list[ChangeRecord]]:
        """Oldest first, in batches, between which an edit can go ahead."""
        after = 0
        while batch := self.changes(after, _BATCH):
            yield batch
            after = batch[-1].id

    def newest_changes(
        self, before: int | None, limit: int, people: Sequence[str]
    ) -> list[ChangeRecord]:
        """Newest first. Given ids, only changes to those people."""
        with self._lock:
            return self._store.newest_changes(before, limit, people)

    def rewrite(self) -> None:
        with self._lock:
            self._save(partial(self._store.rewrite, self.rules))

    def compact(self) -> None:
        with self._lock, suppress(UnsavedError):  # which has its alarm
            if self.is_settled and self._store.needs_compacting(self.rules):
                self.rewrite()

    def verify(self) -> bool:
        """Mend what can be mended. Returns whether that was a damaged copy."""
        with self._lock:
            if self.rules.generation == 0:  # nothing to write, and the disk may read better now
                self._store.holds(self.rules)
                if self.rules.lost and not (again := self._load()).lost:
                    self.rules = again
                    self._put_in_force(again)
                return False
            was_unsaved = self._unsaved is not None
            if not was_unsaved and self._store.holds(self.rules):
                return False
            try:
                self.rewrite()
            except UnsavedError:
                return False
            return not was_unsaved

    def _load(self) -> Rules:
        try:
            rules, self._unreadable = self._store.load(), None
        except NewerRulesError as error:
            rules, self._unreadable = Rules(lost=True), str(error)
        if not (rules.lost and rules.generation == 0):
            return rules
        # All that is left is whose templates are here. They wait for the owner to allow them.
        found = {
            owner.person_id: Person(
                owner.person_id, owner.name, face=Face(face, False, owner.label)
            )
            for face, owner in self._gallery.owners().items()
        }
        return replace(rules, people=Roster(found.values()))

    def _save(self, write: Callable[[], None]) -> None:
        try:
            write()
        except OSError as error:
            self._unsaved = (
                f"cannot save the access rules in {self._folder}: {error.strerror}. A running "
                "door obeys the change and keeps trying, but a power cut would undo it."
            )
            raise UnsavedError(self._unsaved) from error
        self._unsaved = None
