"""The request for all that the door holds about one person."""

import msgspec

from edge.domain.changes import Fields
from edge.domain.roles import Role
from edge.service.messages.base import Request
from edge.service.messages.people import Listing


class WritePersonData(Request, frozen=True):
    """Comes with a pipe, to which the door writes one `Record` on each line."""

    least_role = Role.MANAGER

    name: str


class _Record(msgspec.Struct, frozen=True, tag=True, gc=False):
    """None of them names anyone else: another resident, or an administrator."""


class Subject(_Record, frozen=True):
    """The first record."""

    person: Listing
    former_names: tuple[str, ...]
    time: float
    time_zone: str | None


class Portrait(_Record, frozen=True):
    jpeg: bytes


class Mention(_Record, frozen=True):
    """An entry of the journal."""

    id: int
    time: float
    clock_known: bool
    event: str
    reason: str
    only_resembled: bool
    """The door took it for someone else or for nobody, so its snapshot is left out."""
    score: float | None
    snapshot: bytes | None


class RuleChange(_Record, frozen=True):
    time: float
    action: str
    before: Fields | None
    after: Fields | None


Record = Subject | Portrait | Mention | RuleChange
