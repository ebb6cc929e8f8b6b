"""The journal's snapshots, on a door that may be encrypted. An entry is worth more than its
picture, so one that cannot be encrypted or decrypted is left out, and the entry stays."""

import sqlite3
from contextlib import suppress

from edge.system.at_rest.cipher import HEADER_BYTES, KeyMissingError, UndecryptableError
from edge.system.at_rest.folder import FolderCipher

_PURPOSE = "snapshot"
_BATCH = 500


def stored_snapshot(cipher: FolderCipher, jpeg: bytes | None) -> bytes | None:
    with suppress(KeyMissingError):
        return jpeg and cipher.encrypt(jpeg, _PURPOSE)
    return None


def readable_snapshot(cipher: FolderCipher, stored: bytes | None) -> bytes | None:
    with suppress(KeyMissingError, UndecryptableError):
        return cipher.decrypt(stored, _PURPOSE) if isinstance(stored, bytes) else stored
    return None


def convert_snapshots(
    database: sqlite3.Connection, cipher: FolderCipher, after: int, *, drop_lost: bool
) -> int | None:
    """Encrypt or decrypt the next few. Returns the last one's id, or None at the end."""
    starts = f"SELECT id, substr(CAST(jpeg AS BLOB), 1, {HEADER_BYTES}) FROM pictures"
    rows = database.execute(f"{starts} WHERE id > ? ORDER BY id LIMIT ?", (after, _BATCH))
    place = None
    for place, start in rows.fetchall():
        if not cipher.is_converted(start or b""):
            query = "SELECT CAST(jpeg AS BLOB) FROM pictures WHERE id = ?"
            [(old,)] = database.execute(query, (place,))
            database.execute("DELETE FROM pictures WHERE id = ?", (place,))
            if new := cipher.convert(old, _PURPOSE, drop_lost=drop_lost):
                database.execute("INSERT INTO pictures VALUES (?,?)", (place, new))
    return place
