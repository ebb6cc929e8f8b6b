"""One copy of the rules and their change log: an SQLite file.

A change only appends rows, which touches the fewest pages. The last row of each key counts.
SQLite has no checksums, so the head holds the XOR of every record's SHA-256, which a change can
update alone, and each row of the log has a CRC.
"""

import errno
import hashlib
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from edge.domain.changes import ChangeRecord, door_fields
from edge.domain.rules import Rules
from edge.store.database import FAILURES, error_code, schema, stored_version, transaction
from edge.store.records import (
    FORMAT_VERSION,
    NewerRulesError,
    all_records,
    changed_records,
    from_records,
)
from edge.system.private import draft_file, move_durably, shredding

_TABLES = """
CREATE TABLE head (generation INTEGER NOT NULL, digest TEXT NOT NULL) STRICT;
CREATE TABLE records (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body BLOB) STRICT;
CREATE TABLE changes (id INTEGER PRIMARY KEY, body BLOB NOT NULL, crc INTEGER NOT NULL) STRICT;
"""
_DAMAGE = (*FAILURES, ValueError, TypeError, AttributeError)


def read_copy(path: Path) -> Rules | None:
    """None unless all of it is sound."""
    try:
        with transaction(path) as database:
            generation = _verified_generation(database)
            latest = dict(database.execute("SELECT key, body FROM records ORDER BY id"))
        return from_records(generation, ((key, body) for key, body in latest.items() if body))
    except _DAMAGE:
        return None


def holds(path: Path, rules: Rules) -> bool:
    """Whether it is sound, and is this door's at this generation. No person is parsed."""
    try:
        with transaction(path) as database:
            generation = _verified_generation(database)
            door = "SELECT key, body FROM records WHERE key = 'door/' ORDER BY id DESC LIMIT 1"
            found = from_records(generation, database.execute(door))
    except _DAMAGE:
        return False
    return (found.generation, door_fields(found)) == (rules.generation, door_fields(rules))


def read_changes(path: Path, after: int = 0, limit: int = -1) -> Iterator[ChangeRecord]:
    """Oldest first."""
    return _sound_changes(path, "id > ? ORDER BY id LIMIT ?", after, limit)


def newest_changes(
    path: Path, before: int | None, limit: int, people: Sequence[str]
) -> Iterator[ChangeRecord]:
    """Newest first. Inside a text the quotes would be escaped, so only the field itself matches."""
    fields = [b'"person_id":' + msgspec.json.encode(each) for each in people]
    # Ids are all of one length.
    theirs = f"substr(body, instr(body, ?), ?) IN ({','.join('?' * len(fields))})"
    values = (b'"person_id":', len(fields[0]), *fields) if fields else ()
    where = f"id < ? AND {theirs if fields else 1} ORDER BY id DESC LIMIT ?"
    return _sound_changes(path, where, sys.maxsize if before is None else before, *values, limit)


def _sound_changes(path: Path, where: str, *values: object) -> Iterator[ChangeRecord]:
    decode = msgspec.json.Decoder(ChangeRecord).decode
    with suppress(*_DAMAGE), transaction(path) as database:
        rows = database.execute(f"SELECT body, crc FROM changes WHERE {where}", values)
        yield from (decode(body) for body, crc in rows if zlib.crc32(body) == crc)


def append(path: Path, old: Rules, new: Rules, changes: Sequence[ChangeRecord]) -> bool:
    """In one transaction. False unless the copy held `old`, and now holds `new`."""
    try:
        with transaction(path) as database:
            generation, digest = _head(database)
            if generation != old.generation:
                return False
            _add_rows(database, new.generation, digest, changed_records(old, new), changes)
    except _DAMAGE:
        return False
    return True


@contextmanager
def build_copy(rules: Rules, changes: Iterable[ChangeRecord]) -> Iterator[sqlite3.Connection]:
    """In memory."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(schema(FORMAT_VERSION, _TABLES))
        _add_rows(database, rules.generation, 0, all_records(rules), changes)
        database.commit()
        yield database


def replace_copy(path: Path, content: sqlite3.Connection) -> None:
    with draft_file(path.parent) as draft:
        try:
            with transaction(draft) as database:
                content.backup(database)
        except sqlite3.Error as error:
            number = errno.ENOSPC if error_code(error) == sqlite3.SQLITE_FULL else errno.EIO
            raise OSError(number, os.strerror(number)) from error
        # SQLite would roll an old file's unfinished transaction back into the new one.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        with shredding(path):
            move_durably(draft, path)


def row_counts(path: Path) -> tuple[int, int]:
    """Of records, superseded ones included, and of changes."""
    counts = "SELECT (SELECT count(*) FROM records), (SELECT count(*) FROM changes)"
    with suppress(*_DAMAGE), transaction(path) as database:
        [(records, changes)] = database.execute(counts)
        return records, changes
    return 0, 0


def _verified_generation(database: sqlite3.Connection) -> int:
    if stored_version(database) > FORMAT_VERSION:
        raise NewerRulesError
    generation, digest = _head(database)
    for row in database.execute("SELECT id, key, body FROM records"):
        digest ^= _hash(*row)
    log = database.execute("SELECT body, crc FROM changes")
    if digest or any(zlib.crc32(body) != crc for body, crc in log):
        raise ValueError("a checksum is wrong")
    return generation


def _head(database: sqlite3.Connection) -> tuple[int, int]:
    [(generation, digest)] = database.execute("SELECT generation, digest FROM head")
    return generation, int(digest, 16) ^ _hash(generation, "head", None)


def _add_rows(
    database: sqlite3.Connection,
    generation: int,
    digest: int,
    records: Iterable[tuple[str, bytes | None]],
    changes: Iterable[ChangeRecord],
) -> None:
    for record in records:
        added = database.execute("INSERT INTO records (key, body) VALUES (?, ?)", record)
        digest ^= _hash(added.lastrowid or 0, *record)
    for change in changes:
        body = msgspec.json.encode(change)
        database.execute("INSERT INTO changes VALUES (?,?,?)", (change.id, body, zlib.crc32(body)))
    head = generation, f"{digest ^ _hash(generation, 'head', None):064x}"
    database.execute("REPLACE INTO head (rowid, generation, digest) VALUES (1, ?, ?)", head)


def _hash(number: int, key: str, body: bytes | None) -> int:
    return int.from_bytes(
        hashlib.sha256(b"%d %s %s" % (number, key.encode(), body or b"")).digest()
    )
