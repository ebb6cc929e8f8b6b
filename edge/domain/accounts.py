"""Who may manage the door: administrators, who have a password, and the API's tokens."""

import hmac
from collections.abc import Mapping
from enum import StrEnum

import msgspec

from edge.domain.errors import UnknownAccountError
from edge.domain.names import folded
from edge.domain.roles import Role
from edge.system.errors import FacelatchError

FIRST_OWNER = "owner"
"""The name of the administrator whom setup makes."""
MOST_ACCOUNTS = 200
LONGEST_NAME = 64


class AccountKind(StrEnum):
    ADMINISTRATOR = "administrator"
    TOKEN = "token"


class Secret(msgspec.Struct, frozen=True):
    """What is kept of a password or a token."""

    salt: bytes
    digest: bytes


class Account(msgspec.Struct, frozen=True):
    id: str
    kind: AccountKind
    name: str
    role: Role
    secret: Secret
    may_unlock: bool = False
    """A token's permission to release the door. An administrator's role alone decides that."""
    serial: int = 0
    """Orders them by age, whatever the clock did."""

    @property
    def is_owner(self) -> bool:
        return self.kind is AccountKind.ADMINISTRATOR and self.role is Role.OWNER


class Proof(msgspec.Struct, frozen=True):
    """For whom a client speaks. It holds until the account goes or its secret changes."""

    account_id: str
    digest: bytes


NOBODY = Proof("", b"")
Accounts = Mapping[str, Account]


def proven(accounts: Accounts, proof: Proof) -> Account | None:
    account = accounts.get(proof.account_id)
    return account if account and hmac.compare_digest(account.secret.digest, proof.digest) else None


def first_owner(accounts: Accounts) -> Account | None:
    """The oldest. They may sign in without a name, and setup resets their password."""
    owners = (account for account in accounts.values() if account.is_owner)
    return min(owners, key=lambda account: account.serial, default=None)


def named(accounts: Accounts, kind: AccountKind, typed: str) -> Account | None:
    name = folded(typed)
    return next((a for a in accounts.values() if a.kind is kind and folded(a.name) == name), None)


def find(accounts: Accounts, kind: AccountKind, typed: str) -> Account:
    if account := named(accounts, kind, typed):
        return account
    raise UnknownAccountError(kind.value, typed)


def with_account(accounts: Accounts, account: Account) -> dict[str, Account]:
    """Add or replace it."""
    if len(account.name) > LONGEST_NAME or "/" in account.name:  # it is part of the API's paths
        raise FacelatchError(f"that name must have at most {LONGEST_NAME} characters, and no /.")
    if (namesake := named(accounts, account.kind, account.name)) and namesake.id != account.id:
        raise FacelatchError(f"the {account.kind} {namesake.name} exists. Choose another name.")
    if account.may_unlock and account.role is Role.VIEWER:
        raise FacelatchError("a viewer's token cannot release the door. Make it a manager's.")
    if account.id not in accounts:
        if len(accounts) >= MOST_ACCOUNTS:
            raise FacelatchError(
                f"a door has at most {MOST_ACCOUNTS} administrators and tokens. Remove some first."
            )
        is_administrator = account.kind is AccountKind.ADMINISTRATOR
        if is_administrator and folded(account.name) == FIRST_OWNER and not account.is_owner:
            raise FacelatchError(f"the name {FIRST_OWNER} is for an owner. Choose another.")
    return _keeping_an_owner(accounts, {**accounts, account.id: account})


def without_account(accounts: Accounts, account: Account) -> dict[str, Account]:
    return _keeping_an_owner(accounts, {k: v for k, v in accounts.items() if k != account.id})


def _keeping_an_owner(before: Accounts, after: dict[str, Account]) -> dict[str, Account]:
    if (last := first_owner(before)) and not first_owner(after):
        raise FacelatchError(f"{last.name} is the last owner. Make someone else an owner first.")
    return after
