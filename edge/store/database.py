"""What the door's SQLite files have in common.

Each operation opens its file afresh, so one that was damaged, removed or made writable again is
noticed at once. With a rollback journal, no erased row lingers in a write-ahead log.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from edge.system.private import draft_file, move_durably, shredding

# SQLite's message may quote a damaged schema, which Python then cannot decode.
FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)

_BUSY_SECONDS = 30


def file_uri(path: Path) -> str:
    """For SQLite. From Python 3.14, `Path.as_uri` loads a whole HTTP client on its first call."""
    return "file:" + quote(bytes(path.absolute()), safe="")


@contextmanager
def transaction(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    if create and not path.exists():
        os.close(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600))
    address = f"{file_uri(path)}?mode=rw"  # which falls back to reading only
    with closing(sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)) as database:
        database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;")
        with database:
            yield database


def scrub(path: Path, opened: AbstractContextManager[sqlite3.Connection]) -> None:
    """Copy what is left and shred the file, in which SQLite may have moved a deleted row."""
    with draft_file(path.parent) as copy:
        with opened as database:
            database.execute("VACUUM INTO ?", (file_uri(copy),))
        with copy.open("r+b") as file:
            os.fsync(file.fileno())
        with shredding(path):
            move_durably(copy, path)


def schema(version: int, tables: str, *, shrinks: bool = False) -> str:
    """Small pages, because a transaction writes each page that it touches twice."""
    return f"""
        PRAGMA page_size = 1024; PRAGMA auto_vacuum = {"FULL" if shrinks else "NONE"};
        BEGIN IMMEDIATE; {tables}
        PRAGMA user_version = {version}; PRAGMA application_id = {version}; COMMIT;
    """


def stored_version(database: sqlite3.Connection) -> int:
    """The header has no checksum. With one copy, a flipped bit could pass for a later release."""
    copies = ("user_version", "application_id")
    return min(int(database.execute(f"PRAGMA {copy}").fetchone()[0]) for copy in copies)


def error_code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def says_damaged(error: Exception) -> bool:
    damage = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
    return error_code(error) in damage or isinstance(error, UnicodeDecodeError)
