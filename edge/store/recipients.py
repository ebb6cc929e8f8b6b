"""The recipients of notifications, with their secret addresses. No backup holds them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from edge.domain.notifications import Recipient
from edge.system.at_rest.cipher import UndecryptableError
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import InstallerError

FILE = "notifications.json"


class _Stored(msgspec.Struct, frozen=True):
    version: Literal[1]
    recipients: list[Recipient]


def read_recipients(state: Path) -> list[Recipient]:
    try:
        return msgspec.json.decode(FolderCipher(state).read(FILE), type=_Stored).recipients
    except FileNotFoundError:
        return []
    except (msgspec.DecodeError, UnicodeDecodeError, UndecryptableError):
        raise InstallerError(
            f"{state / FILE} is damaged, or comes from a later facelatch.",
            "Upgrade, or delete that file and set the notifications up again.",
        ) from None


def write_recipients(state: Path, recipients: Iterable[Recipient]) -> None:
    FolderCipher(state).write(FILE, msgspec.json.encode(_Stored(1, list(recipients))))
