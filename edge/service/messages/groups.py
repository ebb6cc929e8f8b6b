"""Requests about groups. Wherever one has a group's `name`, its id will do."""

import msgspec

from edge.domain.roles import Role
from edge.service.messages.base import CHANGE_SECONDS, Request


class ListGroups(Request, frozen=True):
    least_role = Role.VIEWER

    name: str | None = None


class GroupListing(msgspec.Struct, frozen=True):
    id: str
    name: str
    schedule: str | None
    """With none, the group neither gives hours nor limits them."""
    doors: tuple[str, ...]
    members: int
    revision: str
    """A request that gives this as `seen` changes nothing if the group has been changed since."""


class EditGroup(Request, frozen=True):
    """None leaves a setting as it is."""

    least_role = Role.MANAGER

    name: str
    new: bool = False
    new_name: str | None = None
    schedule: str | None = None
    """Hours, "always" or "never"."""
    add_doors: tuple[str, ...] = ()
    remove_doors: tuple[str, ...] = ()
    seen: str | None = None

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS if self.schedule or self.add_doors else None


class RemoveGroup(Request, frozen=True):
    """The answer is how many of its members are left with no hours."""

    least_role = Role.MANAGER

    name: str
