"""The rules on disk, in two copies. A change is acknowledged only once both hold it, so either
one alone is current."""

import errno
import hashlib
import os
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from edge.domain.changes import ChangeRecord, erased
from edge.domain.rules import Rules
from edge.store import migration, rules_file
from edge.store.portraits import PortraitStore
from edge.store.records import NewerRulesError
from edge.system.collector import bulk_work
from edge.system.files import change_stamp, exists
from edge.system.places import Places
from edge.system.private import shred

CHANGES_KEPT = 50_000
_SLACK = 1000


class RulesStore:
    def __init__(
        self, places: Places, labels: Callable[[], Collection[str] | None] = lambda: None
    ) -> None:
        """`labels` gives the people in the installed bundle, for migrating version 1."""
        self._places = places
        self._labels = labels
        self._copies = (places.state / "rules.a", places.state / "rules.b")
        self._unsaved = places.unsaved_rules
        self._unlogged: list[ChangeRecord] = []
        self._stamps: tuple[object, ...] = ()
        self._verified: tuple[int, list[bytes]] | None = None
        """The generation and the copies' digests when they were last found sound."""

    @property
    def is_version_1(self) -> bool:
        """If so, the release before this one can still open the door's files."""
        return all(map(_is_version_1, self._copies))

    def load(self) -> Rules:
        """The newest sound copy. With none, a door that has been in use admits nobody."""
        digests = list(map(_digest, self._copies))
        copies = list(map(self._read, self._distinct(digests)))
        if sound := list(filter(None, (*copies, self._read(self._unsaved)))):
            newest = max(sound, key=lambda rules: rules.generation)
            if all(copy is newest for copy in copies):
                self._verified = newest.generation, digests
            return newest
        paths = (*self._copies, self._unsaved, self._places.bundle)
        return Rules(lost=any(map(_may_exist, paths)))

    def changes(self, after: int, limit: int) -> list[ChangeRecord]:
        return max((list(rules_file.read_changes(p, after, limit)) for p in self._copies), key=len)

    def newest_changes(
        self, before: int | None, limit: int, people: Sequence[str]
    ) -> list[ChangeRecord]:
        """One copy, unless something has touched them."""
        copies = self._copies if self.was_touched() else self._copies[:1]
        found = (list(rules_file.newest_changes(p, before, limit, people)) for p in copies)
        return max(found, key=len)

    def holds(self, rules: Rules) -> bool:
        """Whether both copies are sound and current."""
        self._stamps = self._stamp()
        state = rules.generation, list(map(_digest, self._copies))
        try:
            if state != self._verified and not all(
                self._copy_holds(path, rules) for path in self._distinct(state[1])
            ):
                return False
        except NewerRulesError:
            return True  # they are not this release's to mend
        self._verified = state
        return True

    def was_touched(self) -> bool:
        """By anything but this object. It is cheap, but blind to a disk that rots by itself."""
        return self._stamps != self._stamp()

    def commit(self, old: Rules, new: Rules, changes: Sequence[ChangeRecord]) -> None:
        """Write only what differs, unless a copy is missing, behind, damaged or of version 1."""
        is_in_doubt = bool(self._unlogged) or (self.was_touched() and not self.holds(old))
        self._unlogged += changes
        if is_in_doubt or not all(rules_file.append(p, old, new, changes) for p in self._copies):
            self.rewrite(new)
        self._unlogged, self._stamps = [], self._stamp()

    def rewrite(self, rules: Rules) -> None:
        """Write both copies afresh, and shred the old. Nothing stays of anyone who is forgotten."""
        with (
            bulk_work() as spent,
            rules_file.build_copy(rules, self._history(rules, spent)) as content,
        ):
            try:
                if self._places.upgrade_marker.exists() and self.is_version_1:
                    raise OSError(errno.EBUSY, "an upgrade is on trial")
                for path in self._copies:
                    rules_file.replace_copy(path, content)
            except OSError:
                with suppress(OSError):
                    rules_file.replace_copy(self._unsaved, content)
                raise
        with suppress(OSError):
            shred(self._unsaved)
        self._verified = rules.generation, list(map(_digest, self._copies))
        self._unlogged, self._stamps = [], self._stamp()

    def needs_compacting(self, rules: Rules) -> bool:
        """Whether `rewrite` would free enough to be worth it."""
        records, changes = rules_file.row_counts(self._copies[0])
        live = sum(
            map(len, (rules.people, rules.groups, rules.removed, rules.forgotten, rules.withdrawn))
        )
        return records > 2 * live + _SLACK or changes > CHANGES_KEPT + _SLACK

    def _history(self, rules: Rules, spent: list[object]) -> list[ChangeRecord]:
        found: dict[int, ChangeRecord] = {}
        for path in (*self._copies, self._unsaved):
            log = list(rules_file.read_changes(path))
            spent += log
            # A log may hold another door's records, from a restore, but it ends with its own.
            if log and log[-1].door == rules.door:
                found.update((change.id, change) for change in log)
        found.update((change.id, change) for change in self._unlogged)
        kept = [change for n, change in found.items() if 0 <= rules.generation - n < CHANGES_KEPT]
        return list(erased(kept, rules.forgotten))

    def _distinct(self, digests: list[bytes]) -> list[Path]:
        """As a rule the copies are equal byte for byte, and one stands for both."""
        return list(dict(zip(digests, self._copies, strict=True)).values())

    def _read(self, path: Path) -> Rules | None:
        if not _is_version_1(path):
            return rules_file.read_copy(path)
        with suppress(OSError, ValueError):
            with_portraits = PortraitStore(self._places.state).face_ids()
            return migration.read_version_1(path.read_bytes(), self._labels(), with_portraits)
        return None

    def _copy_holds(self, path: Path, rules: Rules) -> bool:
        if not _is_version_1(path):
            return rules_file.holds(path, rules)
        found = self._read(path)
        return found is not None and found.generation == rules.generation and self.is_version_1

    def _stamp(self) -> tuple[object, ...]:
        return tuple(map(change_stamp, self._copies))


def _may_exist(path: Path) -> bool:
    with suppress(OSError):
        return exists(path)
    return True


def _is_version_1(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(migration.MAGIC)) == migration.MAGIC
    return False


def _digest(path: Path) -> bytes:
    """Read from the disk itself, and without read-ahead. With it, Linux would cache the file in
    pieces of up to 2 MB, and treat a whole piece as changed at each later write."""
    with suppress(OSError), path.open("rb") as file:
        if sys.platform == "linux":
            for advice in (os.POSIX_FADV_DONTNEED, os.POSIX_FADV_RANDOM):
                os.posix_fadvise(file.fileno(), 0, 0, advice)
        return hashlib.file_digest(file, "sha256").digest()
    return b""
