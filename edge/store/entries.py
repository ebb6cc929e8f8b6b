"""A line of the journal, and a question to it."""

from typing import Annotated

import msgspec

from edge.domain import events

FORGOTTEN = "(forgotten)"
PAGE = 5000
BEGINNING = -(1 << 62)  # restored entries have ids below zero
Id = Annotated[int, msgspec.Meta(ge=BEGINNING, le=-BEGINNING)]
KINDS = (
    *("unlock", "lock", "deny", "door", "doorbell", "mode"),
    *("alarm", "clear", "fault", "ready", "change"),
)


class Entry(msgspec.Struct, frozen=True):
    id: int | None
    """Its place in the order of events, which a clock step does not disturb."""
    time: float
    clock_known: bool
    event: str
    reason: str
    person: str | None = None
    nearest: str | None = None
    score: float | None = None
    by: str | None = None
    has_picture: bool = False
    picture: bytes | None = None
    """A JPEG of the face, if it was asked for."""

    @classmethod
    def of(cls, event: events.Event, time: float, known: bool, picture: bytes | None) -> "Entry":
        facts = msgspec.structs.asdict(event)
        columns = (facts.get(key) for key in ("person", "nearest", "score", "by"))
        person, nearest, score, by = columns
        reason = facts.get("reason", str(event))
        return cls(
            None,
            time,
            known,
            event.kind,
            reason,
            person,
            nearest,
            score,
            by,
            bool(picture),
            picture,
        )


class Query(msgspec.Struct, frozen=True, omit_defaults=True):
    person: str | None = None
    kinds: tuple[str, ...] = ()
    since: float | None = None
    until: float | None = None
    after: Id | None = None
    """With this id, the entries next after it. Without, the newest."""
    before: Id | None = None
    limit: Annotated[int, msgspec.Meta(ge=1, le=PAGE)] = 50
    pictures: bool = False
