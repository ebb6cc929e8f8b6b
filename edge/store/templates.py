"""Face templates, each tagged with the model that made it. Free of numpy: a vector is bytes here.

A template counts only while the rules hold its face, and the installed model has its tag. So
templates are added before a change and removed after it, and a kill in between admits nobody new.

A vector may be encrypted. Its CRC is of the readable one, so it is the same on every door.
"""

import sqlite3
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from edge.store.database import (
    FAILURES,
    error_code,
    says_damaged,
    schema,
    scrub,
    stored_version,
    transaction,
)
from edge.system.at_rest.cipher import HEADER_BYTES, UndecryptableError
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import BundleError
from edge.system.files import exists
from edge.system.private import shred

FILE = "templates.db"
FORMAT_VERSION = 1
_TABLES = """
CREATE TABLE IF NOT EXISTS templates (
    model TEXT NOT NULL, face TEXT NOT NULL, owner BLOB NOT NULL, crc INTEGER NOT NULL,
    vector BLOB NOT NULL, UNIQUE (model, face)
) STRICT;
"""
_START = f"substr(CAST(vector AS BLOB), 1, {HEADER_BYTES})"
_Row = tuple[str, str, bytes, int, bytes]


class FaceOwner(NamedTuple):
    """Enough to list them again if both copies of the rules are lost."""

    person_id: str
    name: str
    label: str | None
    untaught_id: str | None = None
    """Of a taught face, whose vector ends with the template that it had under that id."""


class DamagedTemplatesError(BundleError):
    """Unlike a full disk, this will not pass."""


class TemplateStore:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    def owners(self, model: str | None) -> dict[str, FaceOwner]:
        """By face id. With no `model`, of any. Empty if the file is damaged."""
        decode = msgspec.json.Decoder(FaceOwner).decode
        try:
            query = "SELECT face, owner FROM templates WHERE model = coalesce(?, model)"
            rows = self._select(query, model)
            return {face: decode(owner) for face, owner in rows}
        except (BundleError, msgspec.DecodeError, TypeError):
            return {}

    def vectors(self, model: str | None) -> Iterator[tuple[str, bytes | None]]:
        """With None for a damaged one."""
        columns = "face, CAST(vector AS BLOB), crc"
        query = f"SELECT {columns} FROM templates WHERE model = coalesce(?, model)"
        cipher = self._cipher()
        for face, stored, crc in self._select(query, model):
            vector = _decrypted(cipher, face, stored)
            yield face, vector if _checksum(str(face), vector) == crc else None

    def vector(self, model: str, face: str) -> bytes | None:
        """None if there is none. It is not checked for damage."""
        query = "SELECT CAST(vector AS BLOB) FROM templates WHERE model = ? AND face = ?"
        found = list(self._select(query, model, face))
        return next((_decrypted(self._cipher(), face, stored) for (stored,) in found), None)

    def checksums(self, model: str) -> dict[str, int]:
        return dict(self._select("SELECT face, crc FROM templates WHERE model = ?", model))

    def rows(self, model: str, faces: Iterable[str]) -> list[tuple[str, FaceOwner, bytes]]:
        """As `add` takes them. A damaged one is left out."""
        query = (
            "SELECT face, owner, CAST(vector AS BLOB), crc FROM templates "
            "WHERE model = ? AND face IN (SELECT value FROM json_each(?)) ORDER BY face"
        )
        found = self._select(query, model, msgspec.json.encode(list(faces)).decode())
        cipher = self._cipher()
        return [
            (face, msgspec.json.decode(owner, type=FaceOwner), vector)
            for face, owner, stored, crc in found
            if _checksum(face, vector := _decrypted(cipher, face, stored)) == crc
        ]

    def is_sound(self) -> bool:
        try:
            return all(vector is not None for _, vector in self.vectors(None))
        except DamagedTemplatesError:
            return False

    def add(self, model: str, templates: Iterable[tuple[str, FaceOwner, bytes]]) -> None:
        self._insert(
            (model, face, msgspec.json.encode(owner), _checksum(face, vector), vector)
            for face, owner, vector in templates
        )

    def add_from(self, other: "TemplateStore") -> None:
        """A damaged file gives way to the new templates."""
        try:
            self._insert(other._readable_rows())
        except DamagedTemplatesError:
            if not other.is_sound():
                raise
            self.discard()
            self._insert(other._readable_rows())

    def convert(self, *, drop_lost: bool) -> None:
        """Encrypt or decrypt them all. One that is dropped stays as a damaged one, so that a
        restore or a hub knows to replace it."""
        cipher = self._cipher()
        starts = self._select(f"SELECT rowid, {_START} FROM templates")
        if rows := [row for row, start in starts if not cipher.is_converted(start or b"")]:
            with self._open() as database:
                for row in rows:
                    query = "SELECT face, CAST(vector AS BLOB) FROM templates WHERE rowid = ?"
                    [(face, stored)] = database.execute(query, (row,))
                    vector = cipher.convert(stored, _purpose(face), drop_lost=drop_lost)
                    update = "UPDATE templates SET vector = ?, crc = iif(?, crc, 0) WHERE rowid = ?"
                    database.execute(update, (vector, bool(vector), row))
        self.scrub()

    def keep_only(self, model: str | None, faces: Container[str]) -> int:
        """Returns how many it deleted. With no `model`, those of any model may stay."""
        rows = self._select("SELECT rowid, model, face FROM templates")
        stale = [(row,) for row, tag, face in rows if face not in faces or model not in (None, tag)]
        if stale:
            with self._open() as database:
                database.executemany("DELETE FROM templates WHERE rowid = ?", stale)
        return len(stale)

    def scrub(self) -> None:
        if exists(self.path):
            scrub(self.path, self._open())

    def discard(self) -> None:
        shred(self.path)

    def _cipher(self) -> FolderCipher:
        return FolderCipher(self.path.parent)

    def _readable_rows(self) -> Iterator[_Row]:
        cipher = self._cipher()
        query = "SELECT model, face, owner, crc, CAST(vector AS BLOB) FROM templates"
        for model, face, owner, crc, stored in self._select(query):
            yield model, face, owner, crc, _decrypted(cipher, face, stored)

    def _insert(self, rows: Iterable[_Row]) -> None:
        cipher = self._cipher()
        with self._open(create=True) as database:
            for model, face, owner, crc, vector in rows:
                row = model, face, owner, crc, cipher.encrypt(vector, _purpose(face))
                database.execute("REPLACE INTO templates VALUES (?,?,?,?,?)", row)

    def _select(self, query: str, *values: str | None) -> Iterator[Any]:
        if exists(self.path):
            with self._open() as database:
                if stored_version(database):  # a kill can leave the file without its table
                    yield from database.execute(query, values)

    @contextmanager
    def _open(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with transaction(self.path, create=create) as database:
                if (version := stored_version(database)) > FORMAT_VERSION:
                    raise BundleError(
                        f"{self.path} comes from a later facelatch. Upgrade this one."
                    )
                if create and version != FORMAT_VERSION:
                    database.executescript(schema(FORMAT_VERSION, _TABLES))
                yield database
        except FAILURES as error:
            if says_damaged(error) or error_code(error) == sqlite3.SQLITE_ERROR:
                raise damaged_templates(self.path) from error
            raise BundleError(f"cannot use the templates in {self.path}: {error}.") from error


def damaged_templates(path: Path) -> DamagedTemplatesError:
    return DamagedTemplatesError(
        f"the templates in {path} are damaged. Install the bundle again, or restore a backup."
    )


def _decrypted(cipher: FolderCipher, face: str, stored: bytes | None) -> bytes:
    """Empty if it is damaged, which its CRC then shows."""
    try:
        return cipher.decrypt(stored or b"", _purpose(face))
    except UndecryptableError:
        return b""


def _purpose(face: str) -> str:
    return f"template of {face}"


def _checksum(face: str, vector: bytes) -> int:
    return zlib.crc32(vector, zlib.crc32(face.encode()))
