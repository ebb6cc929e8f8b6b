"""What the control process and the sending process say to each other."""

import msgspec

from edge.store.entries import Entry


class CheckAddress(msgspec.Struct, frozen=True, tag=True):
    """Sends nothing."""

    address: str
    webhook: bool


class Line(msgspec.Struct, frozen=True):
    entry: Entry
    """The last of `count` that are alike."""
    count: int


class SendMessage(msgspec.Struct, frozen=True, tag=True):
    address: str
    lines: list[Line]
    """Oldest first. With none, it is a test."""
    now: float
    time_zone: str | None
    left_out: int = 0
    picture: bytes | None = None


class CallWebhook(msgspec.Struct, frozen=True, tag=True):
    address: str
    secret: bytes
    id: str
    entry: Entry | None
    """None for a test."""
    now: float


Job = CheckAddress | SendMessage | CallWebhook


class Order(msgspec.Struct, frozen=True):
    number: int
    job: Job


class Outcome(msgspec.Struct, frozen=True):
    number: int
    service: str = ""
    failure: str | None = None
    """It never quotes the address, or what the service answered."""
