"""The OSDP reader's Secure Channel key."""

import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from edge.system.errors import FacelatchError
from edge.system.private import move_durably, write_private

_KEY_BYTES = 16
_RUN_SETUP = "Run `sudo facelatch setup`, which gives the reader a key."


class _Stored(msgspec.Struct, frozen=True):
    version: Literal[1]
    key: Annotated[bytes, msgspec.Meta(min_length=_KEY_BYTES, max_length=_KEY_BYTES)]


class NoKeyError(FacelatchError):
    """There is none, or it is damaged."""


class ReaderKey:
    def __init__(self, state: Path) -> None:
        self._path = state / "reader-key.json"
        self._next = state / "reader-key.next.json"

    def load(self) -> bytes:
        return _read(self._path)

    def prepare(self) -> bytes:
        """A new key, on the disk before any reader has it. Until `adopt`, it is always the same,
        so an installation that was cut short can be finished."""
        try:
            return _read(self._next)
        except NoKeyError:
            key = os.urandom(_KEY_BYTES)
        with write_private(self._next) as file:
            file.write(msgspec.json.encode(_Stored(1, key)))
        return key

    def adopt(self) -> None:
        move_durably(self._next, self._path)


def _read(path: Path) -> bytes:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Stored).key
    except FileNotFoundError:
        raise NoKeyError(f"the reader has no key yet. {_RUN_SETUP}") from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise NoKeyError(f"{path} is damaged. {_RUN_SETUP}") from None
