"""Requests about the door now: its status, its modes, its clock and its calendar."""

from datetime import date
from typing import Annotated

import msgspec

from edge import __version__
from edge.domain.bolt import BoltState
from edge.domain.roles import Role
from edge.domain.rules import Mode
from edge.service.messages.base import CHANGE_SECONDS, RELEASE_SECONDS, Request

MAX_HOLD_MINUTES = 24 * 60


class GetStatus(Request, frozen=True):
    least_role = Role.VIEWER


class Status(msgspec.Struct, frozen=True, kw_only=True):
    running: bool
    has_door: bool = True
    """A site's hub may run with no lock and no camera."""
    released: bool = False
    bolt: BoltState | None = None
    """What a smart lock says of itself, while `released` is what the door wants of it."""
    door_open: bool | None = None
    """None without a door contact."""
    watching: bool = False
    mode: Mode
    hold_seconds_left: float | None = None
    hold_schedule: str | None = None
    may_hold: bool
    alarms: dict[str, str]
    people: int
    time: float
    time_zone: str | None
    clock: str | None
    """Who says that the time is right."""
    version: str = __version__
    """Of the program that runs the door."""


class GetView(Request, frozen=True):
    """Waits a moment for a `View` that is newer than `after`. The answer is None without one."""

    least_role = Role.MANAGER

    after: float = 0


class UnlockOnce(Request, frozen=True):
    least_role = Role.MANAGER

    @property
    def lifetime(self) -> float | None:
        return RELEASE_SECONDS


class Relock(Request, frozen=True):
    """Locks a smart lock that was opened by hand. A pulse or a hold runs its course."""

    least_role = Role.MANAGER


class Ring(Request, frozen=True):
    """A doorbell that is not wired to a pin."""

    least_role = Role.MANAGER

    @property
    def lifetime(self) -> float | None:
        return RELEASE_SECONDS


class SetMode(Request, frozen=True):
    least_role = Role.MANAGER

    mode: Mode
    minutes: Annotated[float, msgspec.Meta(gt=0, le=MAX_HOLD_MINUTES)] = 60
    may_end_lockdown: bool = True


class SetHoldSchedule(Request, frozen=True):
    least_role = Role.MANAGER

    schedule: str
    """Empty for none."""
    seen: str | None = None
    """The schedule that the sender saw. If it is another by now, nothing changes."""

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS if self.schedule else None


class TrustClock(Request, frozen=True):
    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class SetClock(Request, frozen=True):
    time: float | str
    """Unix time, or a date and a time as typed, on the site's clock."""

    @property
    def lifetime(self) -> float | None:
        return RELEASE_SECONDS


class EditHolidays(Request, frozen=True):
    least_role = Role.MANAGER

    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()

    @property
    def role_needed(self) -> Role | None:
        return self.least_role if self.add or self.remove else Role.VIEWER

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS if self.add or self.remove else None


Holidays = list[date]
