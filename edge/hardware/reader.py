"""What any card reader is to the door: a source of messages, with a light and a buzzer."""

from collections.abc import Callable
from typing import Protocol

import msgspec

from edge.domain.credentials import Card
from edge.domain.door.cues import Signals


class Key(msgspec.Struct, frozen=True, tag=True):
    label: str
    """A digit, `*` or `#`."""


class Unreadable(msgspec.Struct, frozen=True, tag=True):
    what: str
    """A description. Never the data, which may be a PIN."""


class Health(msgspec.Struct, frozen=True, tag=True):
    """While either is set, the reader sends no card and no key."""

    fault: str | None = None
    tamper: str | None = None


Message = Card | Key | Unreadable | Health
Hear = Callable[[Message, float], None]
"""Gets each message on a thread of the reader's own, with the earliest time on the steady clock
at which it can have happened."""


class Reader(Protocol):
    def start(self, hear: Hear) -> None:
        """Raises `PinError` if its pins are busy, and may then be tried again."""

    def show(self, signals: Signals) -> None:
        """Never waits: the control loop calls it."""
