"""Adding, changing and removing administrators and tokens."""

import threading
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from edge.domain.accounts import (
    FIRST_OWNER,
    Account,
    AccountKind,
    Accounts,
    Secret,
    find,
    first_owner,
    named,
    proven,
    with_account,
    without_account,
)
from edge.domain.changes import DOOR_ITSELF
from edge.domain.errors import NotSignedInError
from edge.domain.names import clean_name, folded
from edge.domain.roles import Role
from edge.domain.rules import Rules
from edge.domain.tokens import new_account_id, new_token, proof_of
from edge.service.context import Caller, Context
from edge.service.live_rules import UnsavedError
from edge.service.messages.accounts import (
    AccountListing,
    AddAdministrator,
    AddToken,
    EditAdministrator,
    GetLogin,
    IssuedToken,
    ListAccounts,
    RemoveAdministrator,
    ResetOwnerPassword,
    RevokeToken,
    SetOwnPassword,
    WhoAmI,
)
from edge.store.owner_password import read_owner_password, write_owner_password

_ADMINISTRATOR, _TOKEN = AccountKind.ADMINISTRATOR, AccountKind.TOKEN
_CHANGING = threading.Lock()  # keeps the spare password in step with the rules


def accounts_of(door: Context) -> dict[str, Account]:
    """While the rules name no owner, the password file does. Reading it changes nothing, so an
    upgrade can still be taken back."""
    accounts = door.rules.accounts
    if first_owner(accounts) or not (password := read_owner_password(door.places.state)):
        return accounts
    return accounts | {FIRST_OWNER: _first_owner(password)}


def who_am_i(door: Context, caller: Caller, request: WhoAmI) -> AccountListing:
    if caller.account:
        return _listing(caller.account)
    return AccountListing(caller.actor.user, Role.OWNER, may_unlock=True)


def login(door: Context, caller: Caller, request: GetLogin) -> Account | None:
    accounts, name = accounts_of(door), request.name.strip()
    return named(accounts, _ADMINISTRATOR, name) if name else first_owner(accounts)


def list_accounts(door: Context, caller: Caller, request: ListAccounts) -> list[AccountListing]:
    ordered = sorted(accounts_of(door).values(), key=lambda account: folded(account.name))
    return [_listing(account) for account in ordered if account.kind is request.kind]


def add_administrator(door: Context, caller: Caller, request: AddAdministrator) -> AccountListing:
    name = clean_name(request.name)
    account = Account(new_account_id(), _ADMINISTRATOR, name, request.role, request.password)
    return _save(door, caller, f"administrator added ({request.role})", lambda _: account)


def edit_administrator(door: Context, caller: Caller, request: EditAdministrator) -> AccountListing:
    def edited(accounts: Accounts) -> Account:
        old = find(accounts, _ADMINISTRATOR, request.name)
        name = old.name if request.new_name is None else clean_name(request.new_name)
        return replace(
            old, name=name, role=request.role or old.role, secret=request.password or old.secret
        )

    return _save(door, caller, "administrator changed", edited)


def set_own_password(door: Context, caller: Caller, request: SetOwnPassword) -> AccountListing:
    def edited(accounts: Accounts) -> Account:
        own = caller.proof and proven(accounts, caller.proof)
        if not own or own.kind is not _ADMINISTRATOR:
            raise NotSignedInError
        return replace(own, secret=request.password)

    return _save(door, caller, "password changed", edited)


def reset_owner_password(
    door: Context, caller: Caller, request: ResetOwnerPassword
) -> AccountListing:
    def edited(accounts: Accounts) -> Account:
        owner = first_owner(accounts) or _first_owner(request.password)
        return replace(owner, secret=request.password)

    return _save(door, caller, "the first owner's password was set", edited)


def add_token(door: Context, caller: Caller, request: AddToken) -> IssuedToken:
    token, name = new_token(), clean_name(request.name)
    proof = proof_of(token)
    account = Account(
        proof.account_id, _TOKEN, name, request.role, Secret(b"", proof.digest), request.may_unlock
    )
    _save(door, caller, f"token added ({request.role})", lambda _: account)
    return IssuedToken(name, account.role, account.may_unlock, token)


def remove(door: Context, caller: Caller, request: RemoveAdministrator | RevokeToken) -> None:
    is_token = isinstance(request, RevokeToken)

    def apply(rules: Rules) -> Rules:
        account = find(rules.accounts, _TOKEN if is_token else _ADMINISTRATOR, request.name)
        return replace(rules, accounts=without_account(rules.accounts, account))

    _commit(door, caller, "token revoked" if is_token else "administrator removed", apply)


def _save(
    door: Context, caller: Caller, action: str, make: Callable[[Accounts], Account]
) -> AccountListing:
    made: list[Account] = []

    def apply(rules: Rules) -> Rules:
        account = make(rules.accounts)
        if account.id not in rules.accounts:
            account = replace(account, serial=rules.generation + 1)
        made.append(account)
        return replace(rules, accounts=with_account(rules.accounts, account))

    _commit(door, caller, action, apply)
    return _listing(made[-1])


def _commit(door: Context, caller: Caller, action: str, apply: Callable[[Rules], Rules]) -> None:
    with _CHANGING:
        if (accounts := accounts_of(door)) != door.rules.accounts:
            apply(replace(door.rules, accounts=accounts))  # a mistake must change nothing
            _take_in(door, accounts)
        try:
            door.commit(caller.actor, action, apply)
        finally:  # a change that could not be saved is in force too
            owner = first_owner(door.rules.accounts)
            if owner and owner.secret != read_owner_password(door.places.state):
                write_owner_password(door.places.state, owner.secret)


def _take_in(door: Context, accounts: dict[str, Account]) -> None:
    action = "the page's password became the first owner's"
    with suppress(UnsavedError):  # the change that follows reports it
        door.live.change(DOOR_ITSELF, action, lambda rules: replace(rules, accounts=accounts))


def _first_owner(password: Secret) -> Account:
    return Account(FIRST_OWNER, _ADMINISTRATOR, FIRST_OWNER, Role.OWNER, password)


def _listing(account: Account) -> AccountListing:
    by_role = account.kind is _ADMINISTRATOR and account.role.includes(Role.MANAGER)
    return AccountListing(account.name, account.role, account.may_unlock or by_role)
