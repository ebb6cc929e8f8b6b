"""Requests about people. Wherever one has a person's `name`, their id will do."""

from typing import Literal

import msgspec

from edge.domain.edits import Edit
from edge.domain.people import AuthMode, Consent, Standing
from edge.domain.roles import Role
from edge.service.messages.base import CHANGE_SECONDS, Request


class ListPeople(Request, frozen=True):
    least_role = Role.VIEWER

    name: str | None = None


class Listing(msgspec.Struct, frozen=True, gc=False):
    """A person, as a client may see them."""

    id: str
    name: str
    standing: Standing
    face: Literal["none", "waiting", "allowed"]
    entry: AuthMode
    schedule: str | None
    starts: str | None
    ends: str | None
    cards: tuple[str, ...]
    has_pin: bool
    consent: Consent | None
    ways_in: tuple[str, ...]
    """What would open the door for them, at a time when they may enter."""
    refusal: str | None
    """Why they would be refused right now."""
    enrolled_here: bool
    """The door keeps their portraits."""
    has_namesake: bool
    revision: str
    """A request that gives this as `seen` changes nothing if they have been changed since."""


class EditPerson(Request, frozen=True):
    least_role = Role.MANAGER

    name: str
    edit: Edit
    new: bool = False
    seen: str | None = None
    namesake: bool = False
    """Add them even if someone else has that name."""

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS if self.edit.may_widen else None


class Rename(Request, frozen=True):
    least_role = Role.MANAGER

    name: str
    new_name: str
    seen: str | None = None


class SetStanding(Request, frozen=True):
    least_role = Role.MANAGER

    name: str
    standing: Standing
    seen: str | None = None

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS if self.standing is Standing.ALLOWED else None


class Forget(Request, frozen=True):
    least_role = Role.MANAGER

    name: str
    seen: str | None = None
