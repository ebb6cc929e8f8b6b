"""What the door's commands have in common."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.interfaces.cli.reasons import REASON

if TYPE_CHECKING:
    from edge.interfaces.client.connection import Client

STATE_VARIABLE = "FACELATCH_STATE"

State = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        envvar=STATE_VARIABLE,
        readable=False,  # the door's group reaches it only through the socket
        help="The door's directory. Default: the service's if it is installed, else this user's.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object per line.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="A name, or an id.")]
Names = Annotated[
    list[str] | None, typer.Argument(metavar="NAME...", help="Names or ids, one or more.")
]
InGroup = Annotated[
    str | None, typer.Option("--all-in", metavar="GROUP", help="Everyone in this group.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
DespiteLikeness = Annotated[
    bool, typer.Option("--despite-likeness", help="Even if it looks like someone else here.")
]
DespiteDifference = Annotated[
    bool, typer.Option("--despite-difference", help="Even if it is unlike their present face.")
]


def client(state: Path | None) -> "Client":
    from edge.interfaces.client.connection import Client
    from edge.system.places import Places

    return Client(Places.of(state), reason=REASON.get())


def print_json(value: object) -> None:
    import json

    import msgspec

    print(json.dumps(msgspec.to_builtins(value)))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def ask_secret(what: str, *, twice: bool) -> str:
    """From the terminal or a pipe, and never from a command line, which every user can read."""
    if sys.stdin.isatty():
        return str(typer.prompt(what, hide_input=True, confirmation_prompt=twice, err=True))
    return sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")


def confirm(question: str, *, yes: bool) -> None:
    from edge.system.errors import FacelatchError

    if not (yes or (sys.stdin.isatty() and typer.confirm(question, err=True))):
        raise FacelatchError("nothing was changed. To go ahead without being asked, add --yes.")


def confirm_at_a_terminal(question: str | None, *, yes: bool) -> None:
    """A script means what it says, and is not asked."""
    if question and sys.stdin.isatty():
        confirm(question, yes=yes)
