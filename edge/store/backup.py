"""What is inside a backup, once it is decrypted: a zip."""

import itertools
import os
import shutil
import zipfile
from array import array
from bisect import bisect, bisect_left
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import msgspec

from edge.domain.rules import Rules
from edge.store.entries import BEGINNING, FORGOTTEN, PAGE, Entry, Query
from edge.store.journal import Journal, JournalError
from edge.store.portraits import album_name, album_path, albums_of
from edge.store.rules import decode_rules, encode_rules
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.private import shred, write_private

_RULES, _BUNDLE, _SETTINGS, _JOURNAL = "rules", "bundle", "door.toml", "journal.jsonl"
_BATCH = 500


def write_backup(
    file: IO[bytes], rules: Rules, bundle: IO[bytes] | None, places: Places, journal: Journal
) -> str | None:
    """Streamed, so that it works on a card that is full or read-only. Returns what it lacks."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_RULES, encode_rules(rules))
        with suppress(FileNotFoundError):
            archive.writestr(_SETTINGS, places.config.read_bytes())
        if bundle:
            with archive.open(_BUNDLE, "w") as member:
                shutil.copyfileobj(bundle, member)
            if os.fstat(bundle.fileno()).st_nlink == 0:  # and so is being shredded
                raise FacelatchError("the bundle changed during the backup. Try again.")
        for album in albums_of(places, rules.people).values():
            archive.writestr(album.name, album.read_bytes())
        with archive.open(_JOURNAL, "w", force_zip64=True) as member:
            before = None
            try:
                while page := journal.read(Query(before=before, limit=_BATCH, pictures=True)):
                    member.write(msgspec.json.Encoder().encode_lines(page[::-1]))
                    before = page[0].id
            except JournalError as error:
                return str(error)
    return None


class Backup:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        names = set(archive.namelist())
        rules = decode_rules(archive.read(_RULES))
        if rules is None:
            raise KeyError("sound rules")
        self.rules = rules
        self.has_bundle = _BUNDLE in names
        self.settings = archive.read(_SETTINGS) if _SETTINGS in names else None
        self.pictured = {name for name in rules.people if album_name(name) in names}

    @contextmanager
    def restoring_albums(self, places: Places, rules: Rules) -> Iterator[None]:
        """The door's own are newer, and stay. If the restore fails, none of the backup's do."""
        wanted = (album_path(places, name) for name in self.pictured & rules.people.keys())
        missing = [path for path in wanted if not path.exists()]
        with ExitStack() as undo:
            for path in missing:
                undo.callback(shred, path)
                with write_private(path) as file:
                    file.write(self._archive.read(path.name))
            yield
            undo.pop_all()

    def copy_bundle(self, target: Path) -> None:
        with self._archive.open(_BUNDLE) as member, target.open("wb") as file:
            shutil.copyfileobj(member, file)

    def restore_journal(self, journal: Journal, rules: Rules) -> None:
        """What the door lacks goes before its own entries, less whoever is forgotten since."""
        own = array("d")
        first, after = 1, BEGINNING
        while page := journal.read(Query(after=after, limit=PAGE)):
            own.extend(entry.time for entry in page)
            first, after = min(first, page[0].id or 0), page[-1].id or 0
        own = array("d", sorted(own))
        ids = itertools.count(first - 1, -1)
        entries = (e for e in self._entries() if bisect_left(own, e.time) == bisect(own, e.time))
        # Someone who was added after the backup may be in it as a stranger. Their template is
        # gone, so no snapshot can be cleared by comparison.
        erased = bool(rules.forgotten - self.rules.forgotten or self.rules.erasing)
        while batch := list(itertools.islice(entries, _BATCH)):
            journal.append(_cleaned(entry, next(ids), rules, erased=erased) for entry in batch)

    def _entries(self) -> Iterator[Entry]:
        with self._archive.open(_JOURNAL) as member:
            yield from map(msgspec.json.Decoder(Entry).decode, member)


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield Backup(archive)
    except (zipfile.BadZipFile, KeyError, msgspec.DecodeError) as error:
        raise FacelatchError(f"the backup is incomplete: {error}.") from error


def _cleaned(entry: Entry, place: int, rules: Rules, *, erased: bool) -> Entry:
    person, nearest = (
        FORGOTTEN if name and rules.has_forgotten(name) else name
        for name in (entry.person, entry.nearest)
    )
    may_show_them = person == FORGOTTEN or (erased and person is None)
    picture = None if may_show_them else entry.picture
    return msgspec.structs.replace(entry, id=place, person=person, nearest=nearest, picture=picture)
