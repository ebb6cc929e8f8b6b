"""A line of the journal, and a question to it."""

from collections.abc import Container
from typing import Annotated

import msgspec

from edge.domain import events
from edge.domain.names import FORGOTTEN, id_from_name, is_person_id

PAGE = 5000
BEGINNING = -(1 << 62)  # restored entries have ids below zero
Id = Annotated[int, msgspec.Meta(ge=BEGINNING, le=-BEGINNING)]
KINDS = (
    *("unlock", "lock", "deny", "door", "bolt", "doorbell", "mode"),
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
    """Both are ids on disk, and the people's present names in an answer."""
    score: float | None = None
    by: str | None = None
    has_picture: bool = False
    picture: bytes | None = None
    """A JPEG of the face, if it was asked for."""
    person_id: str | None = None
    """In an answer, if they are still on the roster."""
    door: str | None = None
    """On a hub, the other door that it came from."""

    @classmethod
    def of(cls, event: events.Event, time: float, known: bool, picture: bytes | None) -> "Entry":
        facts = msgspec.structs.asdict(event)
        columns = (facts.get(key) for key in ("person_id", "nearest_id", "score", "by"))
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
    """A name or an id."""
    kinds: tuple[str, ...] = ()
    since: float | None = None
    until: float | None = None
    after: Id | None = None
    """With this id, the entries next after it. Without, the newest."""
    before: Id | None = None
    limit: Annotated[int, msgspec.Meta(ge=1, le=PAGE)] = 50
    pictures: bool = False


def blanked(entry: Entry, forgotten: Container[str]) -> Entry:
    """Without the ids of those who are forgotten."""
    person, nearest = (
        FORGOTTEN if value and person_id_in(value) in forgotten else value
        for value in (entry.person, entry.nearest)
    )
    return msgspec.structs.replace(entry, person=person, nearest=nearest)


def person_id_in(value: str) -> str:
    """Whom a stored `person` or `nearest` means. Version 1 of the rules knew only names."""
    return value if value == FORGOTTEN or is_person_id(value) else id_from_name(value)
