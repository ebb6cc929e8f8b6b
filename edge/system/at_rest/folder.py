"""What the stores go through, to keep a value the way that its folder wants it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from edge.system.at_rest.cipher import (
    HEADER_BYTES,
    Cipher,
    KeyMissingError,
    UndecryptableError,
    header_of,
    is_encrypted,
)
from edge.system.at_rest.record import Record, Stage, read_record
from edge.system.files import exists
from edge.system.private import ENCRYPTION_RECORD, move_durably, shred, shredding, write_private


class FolderCipher:
    """Make one for each operation, since keys come and encryption is turned on and off.

    In a folder without encryption, every value passes as it is. So does a readable one anywhere,
    which is why a conversion can be cut short.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._cipher = Cipher()

    @cached_property
    def record(self) -> Record | None:
        try:
            return read_record(self._folder)
        except OSError as error:  # cards and the way out must go on
            path = self._folder / ENCRYPTION_RECORD
            raise KeyMissingError(
                f"cannot read {path}: {error.strerror}. Check its owner, and the card."
            ) from error

    @property
    def lacks_key(self) -> bool:
        try:
            return self.record is not None and not self._cipher.holds(self.record.key_id)
        except KeyMissingError:
            return True

    def require_key(self) -> None:
        if self.record and self.lacks_key:
            raise KeyMissingError(
                f"faces are encrypted, and the door does not have the key. Check "
                f"{self.record.source}."
            )

    def encrypt(self, plain: bytes, purpose: str) -> bytes:
        if self._key_id is None:
            return plain
        self.require_key()
        return self._cipher.encrypt(self._key_id, plain, purpose)

    def decrypt(self, value: bytes, purpose: str) -> bytes:
        if not is_encrypted(value):
            return value
        try:
            return self._cipher.decrypt(value, purpose)
        except KeyMissingError:
            self.require_key()
            if self.record and self.record.stage is Stage.ENCRYPTED:  # so there is no other key
                raise UndecryptableError(f"the encrypted {purpose} is damaged.") from None
            raise

    def is_converted(self, value: bytes) -> bool:
        """Its first `HEADER_BYTES` will do."""
        if self._key_id is None or not value:
            return not is_encrypted(value)
        return value.startswith(header_of(self._key_id))

    def convert(self, value: bytes, purpose: str, *, drop_lost: bool) -> bytes:
        """Empty as for `salvage`."""
        plain = self.salvage(value, purpose, drop_lost=drop_lost)
        return plain and self.encrypt(plain, purpose)

    def salvage(self, value: bytes, purpose: str, *, drop_lost: bool) -> bytes:
        """Decrypted. Empty if it is damaged, or if its key is missing and `drop_lost`."""
        try:
            return self.decrypt(value, purpose)
        except UndecryptableError:
            return b""
        except KeyMissingError:
            if drop_lost:
                return b""
            raise

    def read(self, name: str) -> bytes:
        return self.decrypt((self._folder / name).read_bytes(), name)

    def write(self, name: str, plain: bytes) -> None:
        value = self.encrypt(plain, name)
        with self._replacing(name) as file:
            file.write(value)

    def move_in(self, draft: Path, name: str, *, is_secret: bool = True) -> None:
        """From a scratch folder, which is in memory if this one is encrypted, or was until now."""
        if self.record is None and draft.stat().st_dev == self._folder.stat().st_dev:
            with shredding(path := self._folder / name):
                move_durably(draft, path)
        elif is_secret:
            self.write(name, draft.read_bytes())
        else:
            with draft.open("rb") as content, self._replacing(name) as file:
                shutil.copyfileobj(content, file)

    def convert_file(self, name: str, *, drop_lost: bool) -> None:
        if not exists(path := self._folder / name):
            return
        with path.open("rb") as file:
            if self.is_converted(start := file.read(HEADER_BYTES)):
                return
            value = start + file.read()
        if value := self.convert(value, name, drop_lost=drop_lost):
            with self._replacing(name) as new:
                new.write(value)
        else:
            shred(path)

    @property
    def _key_id(self) -> bytes | None:
        """That new values are under."""
        record = self.record
        return record.key_id if record and record.stage is not Stage.DECRYPTING else None

    @contextmanager
    def _replacing(self, name: str) -> Iterator[IO[bytes]]:
        with shredding(path := self._folder / name), write_private(path) as file:
            yield file
