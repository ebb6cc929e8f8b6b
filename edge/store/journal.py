"""The journal's database. `person` and `nearest` hold ids, or names in older entries."""

import heapq
import itertools
import math
import sqlite3
import threading
from array import array
from bisect import bisect, bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from edge.domain.names import FORGOTTEN
from edge.store.database import (
    FAILURES,
    error_code,
    says_damaged,
    schema,
    scrub,
    stored_version,
    transaction,
)
from edge.store.entries import BEGINNING, Entry, Query, person_id_in
from edge.store.journal_summary import Summary
from edge.store.snapshots import convert_snapshots, readable_snapshot, stored_snapshot
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import FacelatchError
from edge.system.private import shred
from edge.system.settings.config import JournalConfig

SCHEMA_VERSION = 2
# Spelled exactly as in every existing file, which `_is_misshapen` compares with it.
_TABLES = """
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, clock_known INTEGER NOT NULL, event TEXT NOT NULL,
    reason TEXT NOT NULL, person TEXT, nearest TEXT, score REAL, actor TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS events_by_person ON events (person) WHERE person IS NOT NULL;
CREATE TABLE IF NOT EXISTS pictures (id INTEGER PRIMARY KEY, jpeg BLOB NOT NULL) STRICT;
"""
_SCHEMA = schema(1, _TABLES, shrinks=True)
# Only a hub's journal goes on to version 2, so that any other door can go back a release.
_HUBS_SCHEMA = schema(
    SCHEMA_VERSION,
    """
CREATE TABLE IF NOT EXISTS origins (id INTEGER PRIMARY KEY, door TEXT NOT NULL) STRICT;
CREATE INDEX IF NOT EXISTS origins_by_door ON origins (door);
CREATE TRIGGER IF NOT EXISTS origins_follow AFTER DELETE ON events
    BEGIN DELETE FROM origins WHERE id = old.id; END;
""",
    shrinks=True,
)
_MAYBE_DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CONSTRAINT)
_WRITE_VERSION = slice(18, 19)  # in the header: above 2, SQLite will only read the file
DAY = 86_400
_LAST_RESTORED = 0  # restored entries have this id and those below it

Stamp = tuple[int, float]
"""An entry's id and time. An id alone may be used again, as when the journal starts afresh."""


class JournalError(FacelatchError):
    """The journal cannot be read or written."""


class Journal:
    def __init__(self, path: Path, limits: JournalConfig) -> None:
        self._path = path
        self._damaged = path.with_name(path.name + ".damaged")
        self._limits = limits
        self._lock = threading.RLock()
        self.on_append: Callable[[list[Entry]], None] = lambda entries: None
        self.on_damage: Callable[[str], None] = lambda cause: None
        self._summary = Summary()

    def append(self, entries: Iterable[Entry]) -> None:
        with self._open() as database:
            self._insert(database, added := list(entries))
            self._keep_size(database)
        self.on_append(added)

    def append_from(self, door: str, entries: Iterable[Entry]) -> None:
        """On a hub: entries from another door."""
        with self._open(for_hub=True) as database:
            added = [msgspec.structs.replace(entry, door=door) for entry in entries]
            self._insert(database, added)
            self._keep_size(database)
        self.on_append(added)

    def last_time_from(self, door: str) -> float | None:
        with self._open(for_hub=True) as database:
            last = "SELECT CAST(time AS REAL) FROM origins JOIN events USING (id) WHERE door = ? "
            row = database.execute(last + "ORDER BY origins.id DESC LIMIT 1", (door,)).fetchone()
        return float(row[0]) if row else None

    def merge_restored(self, entries: Iterable[Entry], *, for_hub: bool = False) -> None:
        """Add those that it lacks before the door's own, in order among any restored earlier.

        `entries` come newest first. The restored entries are all numbered afresh.
        """
        with self._open(for_hub=for_hub) as database:
            self._summary.clear()
            by_time = "SELECT time FROM events WHERE typeof(time) = 'real' ORDER BY time"
            known = array("d", (time for (time,) in database.execute(by_time)))
            new = (e for e in entries if bisect_left(known, e.time) == bisect(known, e.time))
            if (newest := next(new, None)) is None:
                return
            [first] = database.execute("SELECT min(coalesce(min(id), 1), 1) FROM events").fetchone()
            earlier = _select(database, True, "id BETWEEN ? AND ?", "DESC")
            rows = database.execute(earlier, (first, _LAST_RESTORED, -1))
            merged = heapq.merge(
                self._entries(rows), itertools.chain([newest], new), key=lambda e: -e.time
            )
            places = itertools.count(first - 1, -1)
            self._insert(database, (msgspec.structs.replace(e, id=next(places)) for e in merged))
            _delete(database, first, _LAST_RESTORED)
            self._keep_size(database)

    def read(self, query: Query, subjects: Sequence[str] = ()) -> list[Entry]:
        """Oldest first. `subjects` are the values that stand for the query's person."""
        tests = {"time >= ?": query.since, "time < ?": query.until}
        given = {test: value for test, value in tests.items() if value is not None}
        newest = query.after is None
        with self._open() as database:
            # With one value the index gives the order too, and nothing has to be sorted.
            used = "SELECT 1 FROM events WHERE person = ? LIMIT 1"
            subjects = [v for v in subjects if database.execute(used, (v,)).fetchone()] or subjects
            among = {"event": query.kinds, "person": subjects}
            lists = [f"{k} IN ({','.join('?' * len(v))})" for k, v in among.items() if v]
            select = _select(
                database,
                query.pictures,
                " AND ".join(["id BETWEEN ? AND ?", *given, *lists]),
                "DESC" if newest else "ASC",
            )
            values = (*given.values(), *query.kinds, *subjects)
            spans = list(self._summary.spans(database, query))
            rows: list[tuple[Any, ...]] = []
            for span in reversed(spans) if newest else spans:
                if room := query.limit - len(rows):
                    rows += database.execute(select, (*span, *values, room))
        return list(self._entries(reversed(rows) if newest else rows))

    def summarise(self) -> None:
        """Speeds up `read`. It takes a block at a time, so that entries go in between."""
        has_more = True
        while has_more:
            with self._open() as database:
                has_more = self._summary.extend(database)

    def ends(self) -> tuple[Stamp, Stamp] | None:
        """The first entry and the last."""
        with self._open() as database:
            end = "SELECT id, CAST(time AS REAL) FROM events ORDER BY id {} LIMIT 1"
            first, last = (database.execute(end.format(way)).fetchone() for way in ("ASC", "DESC"))
        return (first, last) if first else None

    def newest_dated_outside(self, start: float, end: float) -> Stamp | None:
        """The last entry that has a trusted time, and not one in this span."""
        with self._open() as database:
            row = database.execute(
                "SELECT id, CAST(time AS REAL) FROM events "
                "WHERE clock_known AND time NOT BETWEEN ? AND ? ORDER BY id DESC LIMIT 1",
                (start, end),
            ).fetchone()
        return (row[0], row[1]) if row else None

    def expire(self, unix_time: float, through: Stamp | None = None) -> None:
        """Delete the entries, up to `through`, that trusted times show to be too old."""
        cutoff = unix_time - self._limits.keep_days * DAY
        with self._open() as database:
            last = through[0] if through else -BEGINNING
            if through and not _holds(database, through):
                return
            # Restored entries were not written before the door's own, so neither ages the other.
            for span in ((BEGINNING, min(last, _LAST_RESTORED)), (_LAST_RESTORED + 1, last)):
                _delete(database, span[0], _last_expired(database, span, cutoff))

    def delete_between(self, first: Stamp, last: Stamp) -> None:
        """Delete what was in the journal when these were its `ends`, and nothing added since."""
        with self._open() as database:
            if _holds(database, last):
                # With the first gone, a restore may have used the ids near it again.
                start = first[0] if _holds(database, first) else _LAST_RESTORED + 1
                _delete(database, start, last[0])

    def unidentified_pictures(self, limit: int) -> list[bytes]:
        """The newest snapshots that are filed under no name, newest first."""
        with self._open() as database:
            rows = database.execute(
                "SELECT CAST(jpeg AS BLOB) FROM pictures JOIN events USING (id) "
                "WHERE person IS NULL AND length(jpeg) ORDER BY id DESC LIMIT ?",
                (limit,),
            )
            cipher = self._cipher()
            return [jpeg for (stored,) in rows if (jpeg := readable_snapshot(cipher, stored))]

    def erase(self, people: Container[str], shows_another: Callable[[bytes], bool]) -> None:
        """Their entries stay, without their ids. An unidentified visitor's picture may be theirs,
        so it stays only if `shows_another`."""
        shred(self._damaged)
        with self._open() as database:
            named = database.execute("SELECT person FROM events UNION SELECT nearest FROM events")
            theirs = [(v,) for (v,) in named if isinstance(v, str) and person_id_in(v) in people]
            readable = partial(readable_snapshot, self._cipher())
            database.create_function(
                "shows_another", 1, lambda stored: shows_another(readable(stored) or b"")
            )
            database.execute(
                "DELETE FROM pictures WHERE (SELECT person FROM events WHERE id = pictures.id) "
                "IS NULL AND NOT shows_another(CAST(jpeg AS BLOB))"
            )
            database.executemany(
                "DELETE FROM pictures WHERE id IN (SELECT id FROM events WHERE person = ?)", theirs
            )
            for column in ("person", "nearest"):
                blank = f"UPDATE events SET {column} = '{FORGOTTEN}' WHERE {column} = ?"
                database.executemany(blank, theirs)

    def convert(self, *, drop_lost: bool) -> None:
        """Encrypt or decrypt the snapshots, a few at a time, so that entries go in between."""
        shred(self._damaged)
        after: int | None = BEGINNING
        while after is not None:
            with self._open() as database:
                after = convert_snapshots(database, self._cipher(), after, drop_lost=drop_lost)
        with self._lock:
            scrub(self._path, self._open())

    def _cipher(self) -> FolderCipher:
        return FolderCipher(self._path.parent)

    def _insert(self, database: sqlite3.Connection, entries: Iterable[Entry]) -> None:
        """An entry with an id goes in that place."""
        cipher = self._cipher()
        for entry in entries:
            row = tuple(map(_storable, msgspec.structs.astuple(entry)[:9]))
            place = database.execute("INSERT INTO events VALUES (?,?,?,?,?,?,?,?,?)", row).lastrowid
            if picture := stored_snapshot(cipher, entry.picture):
                database.execute("REPLACE INTO pictures VALUES (?,?)", (place, picture))
            if entry.door and _has_origins(database):
                database.execute("REPLACE INTO origins VALUES (?,?)", (place, entry.door))

    def _entries(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[Entry]:
        cipher = self._cipher()
        for entry in map(_entry, rows):
            picture = readable_snapshot(cipher, entry.picture)
            yield msgspec.structs.replace(entry, picture=picture) if entry.picture else entry

    def _keep_size(self, database: sqlite3.Connection) -> None:
        """Pictures go first, or a day of them could push out a year of entries."""
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        while database.execute(used).fetchone()[0] > self._limits.max_megabytes << 20:
            oldest = "SELECT id FROM {} ORDER BY id LIMIT {}"
            pictures = f"DELETE FROM pictures WHERE id IN ({oldest.format('pictures', 10)})"
            if not database.execute(pictures).rowcount:
                last = f"SELECT max(id) FROM ({oldest.format('events', 1000)})"
                if (through := database.execute(last).fetchone()[0]) is None:
                    return  # the space is not ours, or is lost to damage
                _delete(database, BEGINNING, through)

    @contextmanager
    def _open(self, *, for_hub: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with self._lock:
            try:
                with transaction(self._path, create=True) as database:
                    self._prepare(database, for_hub)
                    yield database
            except FAILURES as error:
                if says_damaged(error) or (
                    error_code(error) in _MAYBE_DAMAGE and self._is_misshapen()
                ):
                    self._set_aside()
                raise JournalError(f"cannot use the journal {self._path}: {error}.") from error

    def _prepare(self, database: sqlite3.Connection, for_hub: bool) -> None:
        database.text_factory = lambda text: text.decode(errors="replace")
        version = stored_version(database)
        if version > SCHEMA_VERSION:
            raise JournalError(f"{self._path} comes from a later facelatch. Upgrade this one.")
        if version < 1:
            database.executescript(_SCHEMA)
        if (for_hub or version == SCHEMA_VERSION) and not _has_origins(database):
            database.executescript(_HUBS_SCHEMA)

    def _is_misshapen(self) -> bool:
        """Damage to the header or the schema can pass for a read-only disk or a bad query."""
        tables = "SELECT name, CAST(sql AS BLOB) FROM sqlite_schema ORDER BY name"
        try:
            with self._path.open("rb") as file:
                if file.read(100)[_WRITE_VERSION] > b"\2":
                    return True
            with closing(sqlite3.connect(self._path)) as database:
                found = database.execute(tables).fetchall()
        except FAILURES as error:
            return says_damaged(error) or error_code(error) == sqlite3.SQLITE_ERROR
        with closing(sqlite3.connect(":memory:")) as sound:
            return not set(sound.executescript(_SCHEMA).execute(tables)) <= set(found)

    def _set_aside(self) -> None:
        try:
            shred(self._damaged)
            self._path.replace(self._damaged)
        except OSError:
            return  # the disk is read-only, and the next attempt will find the same
        self.on_damage(
            f"the journal was damaged, and starts afresh. The old one is {self._damaged}"
        )


def _has_origins(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_schema WHERE name = 'origins'").fetchone())


def _select(database: sqlite3.Connection, pictures: bool, where: str, order: str) -> str:
    origin = "(SELECT door FROM origins WHERE id = events.id)" if _has_origins(database) else "NULL"
    return (
        f"SELECT events.*, pictures.id IS NOT NULL, {'jpeg' if pictures else 'NULL'}, "
        f"NULL, {origin} "
        f"FROM events LEFT JOIN pictures USING (id) WHERE {where or 1} ORDER BY id {order} LIMIT ?"
    )


def _entry(row: tuple[Any, ...]) -> Entry:
    """SQLite has no checksums, so a flipped bit can change a value's type unnoticed."""
    facts = dict(zip(Entry.__struct_fields__, row, strict=False))
    flags = {key: bool(facts[key]) for key in ("clock_known", "has_picture")}
    try:
        return msgspec.convert(facts | flags, Entry)
    except msgspec.ValidationError:
        return Entry(row[0], 0, False, "fault", "this entry is damaged")


def _storable(value: object) -> object:
    """A file name need not be UTF-8, and SQLite's text must be."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _last_expired(database: sqlite3.Connection, span: tuple[int, int], cutoff: float) -> int | None:
    """The id of the last entry in `span` whose age is certain, with that of all before it.

    An entry is no older than any that was written before it, whatever its own time says.
    """
    dated = "SELECT id, time FROM events WHERE clock_known AND id BETWEEN ? AND ? ORDER BY id"
    latest, expired, before_latest = -math.inf, None, None
    with closing(database.execute(dated, span)) as rows:
        for place, time in rows:
            if not isinstance(time, float):
                continue  # damaged
            if time >= cutoff:
                break
            if time >= latest:
                latest, expired, before_latest = time, place, place - 1
            else:  # the clock went back, and only the entry with the latest time shows it
                expired = before_latest
    return expired


def _holds(database: sqlite3.Connection, entry: Stamp) -> bool:
    return bool(database.execute("SELECT 1 FROM events WHERE id=? AND time=?", entry).fetchone())


def _delete(database: sqlite3.Connection, first: int, last: int | None) -> None:
    for table in ("events", "pictures"):
        database.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", (first, last))
