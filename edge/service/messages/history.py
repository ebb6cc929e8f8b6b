"""Requests about the journal, the live events and the change log."""

from typing import Annotated

import msgspec

from edge.domain.events import Event
from edge.domain.roles import Role
from edge.service.messages.base import Request
from edge.store.entries import Entry, Id, Query


class GetEvents(Request, frozen=True):
    """Waits a few seconds for events numbered above `after`. Without it, only gives `latest`."""

    least_role = Role.VIEWER

    after: int | None = None


class Happening(msgspec.Struct, frozen=True):
    time: float
    event: Event
    steady: float
    """The same moment on the monotonic clock."""


class News(msgspec.Struct, frozen=True):
    latest: int
    events: list[Happening]
    """The door keeps only the last few hundred. The journal has the rest."""


class GetPicture(Request, frozen=True):
    """The answer is a JPEG of the face that a recent event concerns, or None."""

    least_role = Role.MANAGER

    event: Event


class Note(Request, frozen=True):
    """For the journal: something that a client did by itself, such as a sign-in."""

    least_role = Role.VIEWER

    what: Annotated[str, msgspec.Meta(max_length=200)]


class ReadLog(Request, frozen=True):
    least_role = Role.VIEWER

    query: Query
    since: str | None = None
    until: str | None = None
    """Both as typed, on the site's clock."""


class Log(msgspec.Struct, frozen=True):
    entries: list[Entry]
    time_zone: str | None


class ReadChanges(Request, frozen=True):
    """The answer is the next page of the change log, as a list of `ChangeRecord`."""

    after: Id = 0
