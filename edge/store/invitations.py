"""The invitations, with the portraits that wait for approval.

No backup holds this file, so no restore can bring back a link that was used or revoked.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from edge.domain.invitations import Invitation
from edge.store.database import (
    FAILURES,
    error_code,
    says_damaged,
    schema,
    stored_version,
    transaction,
)
from edge.store.portraits import Portraits
from edge.system.at_rest.cipher import HEADER_BYTES
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import FacelatchError
from edge.system.files import exists
from edge.system.private import shred

FORMAT_VERSION = 1
_TABLES = """
CREATE TABLE IF NOT EXISTS invitations (
    person TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, record BLOB NOT NULL,
    portraits BLOB NOT NULL
) STRICT;
"""
_NO_PORTRAITS = msgspec.msgpack.encode([])
_PURPOSE = "face that waits for approval"
_VACUUM = "PRAGMA temp_store = MEMORY; VACUUM"
_decode = msgspec.json.Decoder(Invitation).decode


class DamagedInvitationsError(FacelatchError):
    """The file has been deleted."""


class InvitationStore:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "invitations.db"

    def all(self) -> list[Invitation]:
        return self._select("1")

    def of(self, person_id: str) -> Invitation | None:
        return next(iter(self._select("person = ?", person_id)), None)

    def with_digest(self, digest: str) -> Invitation | None:
        return next(iter(self._select("digest = ?", digest)), None)

    def portraits(self, person_id: str) -> Portraits:
        if not exists(self._path):
            return []
        with self._open() as database:
            query = "SELECT portraits FROM invitations WHERE person = ?"
            row = database.execute(query, (person_id,)).fetchone()
            packed = self._cipher().decrypt(row[0], _PURPOSE) if row else _NO_PORTRAITS
            return msgspec.msgpack.decode(packed, type=Portraits)

    def put(self, invitation: Invitation, portraits: Portraits | None = None) -> None:
        """In place of that person's last one."""
        packed = msgspec.msgpack.encode(portraits or [])
        stored = self._cipher().encrypt(packed, _PURPOSE) if portraits else packed
        with self._open() as database:
            row = invitation.person_id, invitation.digest, msgspec.json.encode(invitation), stored
            database.execute("REPLACE INTO invitations VALUES (?,?,?,?)", row)

    def erase(self, people: Iterable[str]) -> None:
        """The vacuum clears any place from which SQLite has moved one of their rows."""
        if exists(self._path):
            with suppress(DamagedInvitationsError), self._open() as database:
                rows = [(person_id,) for person_id in people]
                if database.executemany("DELETE FROM invitations WHERE person = ?", rows).rowcount:
                    database.executescript(_VACUUM)

    def convert(self, *, drop_lost: bool) -> None:
        """Encrypt or decrypt the portraits."""
        if not exists(self._path):
            return
        cipher = self._cipher()
        with suppress(DamagedInvitationsError), self._open() as database:
            starts = f"SELECT rowid, substr(portraits, 1, {HEADER_BYTES}) FROM invitations"
            for row, start in database.execute(starts).fetchall():
                if start != _NO_PORTRAITS and not cipher.is_converted(start):
                    query = "SELECT portraits FROM invitations WHERE rowid = ?"
                    [(old,)] = database.execute(query, (row,))
                    new = cipher.convert(old, _PURPOSE, drop_lost=drop_lost) or _NO_PORTRAITS
                    update = "UPDATE invitations SET portraits = ? WHERE rowid = ?"
                    database.execute(update, (new, row))
            database.executescript(_VACUUM)

    def _cipher(self) -> FolderCipher:
        return FolderCipher(self._path.parent)

    def _select(self, where: str, *values: Any) -> list[Invitation]:
        if not exists(self._path):
            return []
        with self._open() as database:
            rows = database.execute(f"SELECT record FROM invitations WHERE {where}", values)
            return [_decode(record) for (record,) in rows]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with transaction(self._path, create=True) as database:
                if (version := stored_version(database)) > FORMAT_VERSION:
                    raise FacelatchError(
                        f"{self._path} comes from a later facelatch. Upgrade this one."
                    )
                if version != FORMAT_VERSION:
                    database.executescript(schema(FORMAT_VERSION, _TABLES))
                yield database
        except (*FAILURES, msgspec.DecodeError) as error:
            is_garbled = isinstance(error, msgspec.DecodeError) or says_damaged(error)
            if not (is_garbled or error_code(error) == sqlite3.SQLITE_ERROR):
                raise FacelatchError(f"cannot use {self._path}: {error}.") from error
            shred(self._path)
            raise DamagedInvitationsError(
                "the invitations were damaged, and are all deleted. Invite those people again."
            ) from error
