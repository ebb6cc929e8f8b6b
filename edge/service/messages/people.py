"""Requests about people. Wherever one has a person's `name`, their id will do."""

from enum import StrEnum
from typing import Annotated, Literal

import msgspec

from edge.domain.edits import Edit
from edge.domain.people import AuthMode, Consent, Standing
from edge.domain.roles import Role
from edge.service.messages.base import CHANGE_SECONDS, Request

LONGEST_SEARCH = 255


class ListPeople(Request, frozen=True):
    least_role = Role.VIEWER

    name: str | None = None


class Listing(msgspec.Struct, frozen=True, gc=False):
    """A person, as a client may see them."""

    id: str
    name: str
    member_id: str | None
    groups: tuple[str, ...]
    """Their names."""
    standing: Standing
    face: Literal["none", "waiting", "allowed"]
    entry: AuthMode
    schedule: str | None
    """Their own hours."""
    hours: str | None
    """Their own and their groups' together. None means any hour."""
    starts: str | None
    ends: str | None
    cards: tuple[str, ...]
    has_pin: bool
    uses_left: int | None
    is_code: bool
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


class Selection(StrEnum):
    EVERYONE = "everyone"
    MAY_ENTER = "may-enter"
    REFUSED = "refused"
    VISITORS = "visitors"
    """Those with an end date."""
    CODES = "codes"
    WAITING = "waiting"
    """Their face waits for approval."""


class FindPeople(Request, frozen=True):
    """One page of people, in the order of their names."""

    least_role = Role.VIEWER

    search: Annotated[str, msgspec.Meta(max_length=LONGEST_SEARCH)] = ""
    """Part of a name or of a member id, or a card in any of its forms."""
    group: str | None = None
    only: Selection = Selection.EVERYONE
    after: Annotated[str, msgspec.Meta(max_length=4000)] | None = None
    """The `next` of the page before."""
    limit: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 100


class PeoplePage(msgspec.Struct, frozen=True):
    items: list[Listing]
    next: str | None
    previous: str | None
    """The `after` of the page before. None on the first page."""
    found: int
    """On all pages together."""
    total: int
    """Everyone on the list, whatever was asked for."""
    waiting: int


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


class IssuePin(Request, frozen=True):
    """Give someone a random PIN. A new person with `uses` or an end, and no card, is a code."""

    least_role = Role.MANAGER

    name: str
    edit: Edit = Edit()
    new: bool = False
    seen: str | None = None
    namesake: bool = False

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class IssuedPin(msgspec.Struct, frozen=True):
    person: Listing
    pin: str
    """The door keeps only its hash, and cannot show it again."""


class _ForMany(Request, frozen=True):
    """It changes all of them or none. The answer is how many there were."""

    least_role = Role.MANAGER

    names: tuple[str, ...] = ()
    group: str | None = None
    """Its members are meant too."""


class EditMany(_ForMany, frozen=True):
    """Hours, dates, groups, uses and what they have to show."""

    edit: Edit = Edit()

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class SetStandingOfMany(_ForMany, frozen=True, kw_only=True):
    standing: Standing

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS if self.standing is Standing.ALLOWED else None


class ForgetMany(_ForMany, frozen=True):
    pass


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
