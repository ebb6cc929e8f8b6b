"""The recipients of notifications, with their secret addresses. No backup holds them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from edge.domain.notifications import Recipient
from edge.system.errors import InstallerError
from edge.system.private import shredding, write_private

FILE = "notifications.json"


class _Stored(msgspec.Struct, frozen=True):
    version: Literal[1]
    recipients: list[Recipient]


def read_recipients(state: Path) -> list[Recipient]:
    try:
        return msgspec.json.decode((state / FILE).read_bytes(), type=_Stored).recipients
    except FileNotFoundError:
        return []
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise InstallerError(
            f"{state / FILE} is damaged, or comes from a later facelatch.",
            "Upgrade, or delete that file and set the notifications up again.",
        ) from None


def write_recipients(state: Path, recipients: Iterable[Recipient]) -> None:
    with shredding(state / FILE), write_private(state / FILE) as file:
        file.write(msgspec.json.encode(_Stored(1, list(recipients))))
