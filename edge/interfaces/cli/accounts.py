"""`facelatch admins` and `facelatch tokens`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from edge.domain.accounts import AccountKind, Secret
from edge.domain.roles import Role
from edge.interfaces.cli.options import Json, State, ask_secret, client, print_json, print_table
from edge.interfaces.client.passwords import new_password
from edge.service.messages.accounts import (
    AccountListing,
    AddAdministrator,
    AddToken,
    EditAdministrator,
    IssuedToken,
    ListAccounts,
    RemoveAdministrator,
    RevokeToken,
)
from edge.system.errors import FacelatchError
from edge.system.text import printable

admins = typer.Typer(
    help="See and change who may sign in to the page.", rich_markup_mode=None, no_args_is_help=True
)
tokens = typer.Typer(
    help="See, make and revoke the API's tokens.", rich_markup_mode=None, no_args_is_help=True
)

Name = Annotated[str, typer.Argument(metavar="NAME")]
_ROLE = typer.Option(
    case_sensitive=False, help="A viewer looks, a manager runs the door, an owner does everything."
)


@admins.command("list")
def list_administrators(state: State = None, json: Json = False) -> None:
    """Show the administrators."""
    _list(AccountKind.ADMINISTRATOR, state, json=json)


@admins.command("add")
def add_administrator(name: Name, role: Annotated[Role, _ROLE], state: State = None) -> None:
    """Add an administrator. Asks for their password."""
    _print([client(state).ask(AddAdministrator(name, role, _ask_password(name)), AccountListing)])


@admins.command("set")
def edit_administrator(
    name: Name,
    role: Annotated[Role | None, _ROLE] = None,
    password: Annotated[bool, typer.Option("--password", help="Ask for a new password.")] = False,
    new_name: Annotated[
        str | None, typer.Option("--name", metavar="NEW", help="Rename them.")
    ] = None,
    state: State = None,
) -> None:
    """Change an administrator's role, password or name."""
    request = EditAdministrator(name, role, _ask_password(name) if password else None, new_name)
    if request == EditAdministrator(name):
        raise FacelatchError("nothing to change. See `facelatch admins set --help`.")
    _print([client(state).ask(request, AccountListing)])


@admins.command()
def remove(name: Name, state: State = None) -> None:
    """Remove an administrator, which signs them out."""
    client(state).ask(RemoveAdministrator(name))
    print(printable(f"{name} is removed."))


@tokens.command("list")
def list_tokens(state: State = None, json: Json = False) -> None:
    """Show the tokens' names and roles."""
    _list(AccountKind.TOKEN, state, json=json)


@tokens.command("add")
def add_token(
    name: Name,
    role: Annotated[Role, _ROLE],
    may_unlock: Annotated[
        bool, typer.Option("--may-unlock", help="Let it release the door, and hold it open.")
    ] = False,
    state: State = None,
) -> None:
    """Make a token, and print it once."""
    issued = client(state).ask(AddToken(name, role, may_unlock), IssuedToken)
    if sys.stdout.isatty():
        print("This token is shown only once.", file=sys.stderr)
    print(issued.token)


@tokens.command()
def revoke(name: Name, state: State = None) -> None:
    """Revoke a token, at once."""
    client(state).ask(RevokeToken(name))
    print(printable(f"{name} is revoked."))


def _ask_password(name: str) -> Secret:
    typed = ask_secret("Password", twice=True)
    return new_password(typed, typed, name)


def _list(kind: AccountKind, state: Path | None, *, json: bool) -> None:
    found = client(state).ask(ListAccounts(kind), list[AccountListing])
    if json:
        for account in found:
            print_json(account)
    else:
        _print(found)


def _print(accounts: Iterable[AccountListing]) -> None:
    rows = [(each.name, each.role, "yes" if each.may_unlock else "no") for each in accounts]
    print_table([("NAME", "ROLE", "MAY UNLOCK"), *rows])
