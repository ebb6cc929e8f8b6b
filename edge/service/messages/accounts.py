"""Requests about administrators, tokens and the audit trail.

A password never reaches the door: the client checks it and sends its hash.
"""

from typing import Annotated

import msgspec

from edge.domain.accounts import AccountKind, Secret
from edge.domain.changes import Fields
from edge.domain.roles import Role
from edge.service.messages.base import CHANGE_SECONDS, Request


class _Grant(Request, frozen=True):
    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class AccountListing(msgspec.Struct, frozen=True):
    """An administrator or a token."""

    name: str
    role: Role
    may_unlock: bool


class WhoAmI(Request, frozen=True):
    least_role = Role.VIEWER


class GetLogin(Request, frozen=True):
    """For checking a password. The answer is the `Account`, or None."""

    is_local = True  # it answers with a password's hash
    name: str = ""
    """Empty for the first owner."""


class ListAccounts(Request, frozen=True):
    kind: AccountKind


class AddAdministrator(_Grant, frozen=True):
    name: str
    role: Role
    password: Secret


class EditAdministrator(_Grant, frozen=True):
    """None leaves a setting as it is."""

    name: str
    role: Role | None = None
    password: Secret | None = None
    new_name: str | None = None


class RemoveAdministrator(Request, frozen=True):
    name: str


class SetOwnPassword(_Grant, frozen=True):
    least_role = Role.VIEWER

    password: Secret


class ResetOwnerPassword(_Grant, frozen=True):
    """The first owner's. A door that has no owner gets one."""

    password: Secret


class AddToken(_Grant, frozen=True):
    name: str
    role: Role
    may_unlock: bool = False


class IssuedToken(AccountListing, frozen=True):
    token: str
    """The door keeps only its hash, and cannot show it again."""


class RevokeToken(Request, frozen=True):
    name: str


class ReadAudit(Request, frozen=True):
    """One page of the audit trail, newest first."""

    person: str | None = None
    before: Annotated[int, msgspec.Meta(ge=1, le=1 << 53)] | None = None
    """The `next` of the page before."""
    limit: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50


class AuditEntry(msgspec.Struct, frozen=True):
    """One change to one person, group, administrator or token, or to the door."""

    id: int
    time: float
    by: str
    via: str | None
    action: str
    subject: str | None
    person_id: str | None
    before: Fields | None
    after: Fields | None
    reason: str | None


class AuditPage(msgspec.Struct, frozen=True):
    items: list[AuditEntry]
    next: int | None
