"""An owner's requests about a site of many doors."""

from typing import Annotated, Literal

import msgspec

from edge.domain.roles import Role
from edge.domain.rules import Mode
from edge.domain.site_records import Contact, HubKeys
from edge.service.messages.base import CHANGE_SECONDS, RELEASE_SECONDS, Request


class CreateSite(Request, frozen=True):
    is_local = True

    name: str
    """Of the hub's own door."""
    listen: str
    address: str
    keys: HubKeys


class InviteDoor(Request, frozen=True):
    name: str
    everyone: bool = False
    hours: Annotated[float, msgspec.Meta(gt=0, le=30 * 24)] = 24

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class DoorInvitation(msgspec.Struct, frozen=True):
    code: str
    """For `facelatch site join`. It is good once."""
    expires: float


class RemoveDoor(Request, frozen=True):
    name: str


class SetStaleLimit(Request, frozen=True):
    hours: Annotated[float, msgspec.Meta(gt=0, le=366 * 24)] | None
    """For how long a door admits people with no word from the hub. None is for ever."""

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class GetSite(Request, frozen=True):
    least_role = Role.VIEWER

    wait: Annotated[float, msgspec.Meta(ge=0, le=10)] = 0
    """For this many seconds at most, until every door in contact has confirmed every change."""


class DoorListing(msgspec.Struct, frozen=True):
    name: str
    state: Literal["hub", "invited", "online", "offline"]
    everyone: bool
    confirmed: bool
    """It goes by every change made so far."""
    unconfirmed: list[str] = []
    """People who are revoked or suspended, and whom it may still admit. At most 50."""
    last_contact: float | None = None
    """None if there was none since the hub started."""
    version: str | None = None
    mode: Mode | None = None
    released: bool | None = None
    door_open: bool | None = None
    people: int | None = None
    alarms: dict[str, str] = {}
    lockdown_ordered: bool = False
    held: tuple[str, ...] = ()
    """Widenings that it holds back, because the hub has lost changes that the door had."""
    approval: str | None = None
    """Approves exactly those."""
    forgotten: list[str] = []
    """People whom it has forgotten and refuses, though the hub has them. At most 50."""


class SiteStatus(msgspec.Struct, frozen=True):
    role: Literal["hub", "door", "none"]
    address: str | None = None
    stale_hours: float | None = None
    doors: list[DoorListing] = []
    """At a door, only itself."""


class UnlockDoor(Request, frozen=True):
    least_role = Role.MANAGER

    name: str

    @property
    def lifetime(self) -> float | None:
        return RELEASE_SECONDS


class LockDownDoors(Request, frozen=True):
    """It also reaches a door that is offline, as soon as that is back."""

    least_role = Role.MANAGER

    name: str | None = None
    """None is every door, the hub's own too."""
    on: bool = True

    @property
    def lifetime(self) -> float | None:
        return None if self.on else RELEASE_SECONDS


class ApproveHeld(Request, frozen=True):
    name: str
    approval: str

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class WriteOffer(Request, frozen=True):
    """Comes with a pipe, for the door's people and faces as the hub takes them in."""

    is_local = True


class JoinSite(Request, frozen=True):
    is_local = True

    contact: Contact
    barred: tuple[str, ...]
    former_ids: dict[str, str]


class LeaveSite(Request, frozen=True):
    """The door keeps its copy, as its own."""

    is_local = True
