"""The first owner's password hash, in a file of its own.

A door of version 1 has it nowhere else. Later it is a spare copy, so that someone can still sign in
and restore a backup when the rules are damaged.
"""

from pathlib import Path
from typing import Literal

import msgspec

from edge.domain.accounts import Secret
from edge.system.private import write_private

_FILE = "page-password.json"


class _Stored(msgspec.Struct):
    format: Literal[1]
    salt: bytes
    digest: bytes


def read_owner_password(state: Path) -> Secret | None:
    """A damaged file is like none: it lets nobody in, and `facelatch setup` mends it."""
    try:
        stored = msgspec.json.decode((state / _FILE).read_bytes(), type=_Stored)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return None
    return Secret(stored.salt, stored.digest)


def write_owner_password(state: Path, password: Secret) -> None:
    with write_private(state / _FILE) as file:
        file.write(msgspec.json.encode(_Stored(1, password.salt, password.digest)))
