"""`facelatch notifications`."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from edge.interfaces.cli.options import Json, State, ask_secret, client, print_json, print_table
from edge.service.messages.notifications import (
    AddRecipient,
    EditRecipient,
    ListRecipients,
    RecipientListing,
    RemoveRecipient,
    SavedRecipient,
    SendTest,
)
from edge.store.entries import KINDS
from edge.system.errors import FacelatchError
from edge.system.text import printable

app = typer.Typer(
    help="Send the door's news to a phone, or to another program.",
    rich_markup_mode=None,
    no_args_is_help=True,
)

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="Yours for the recipient, such as phone.")
]
Events = Annotated[
    str | None,
    typer.Option(
        metavar="A,B",
        help="From rings, strangers and alarms; at first rings,alarms. For a webhook, kinds of "
        'journal entry; at first all. "" means none.',
    ),
]
People = Annotated[
    list[str] | None,
    typer.Option("--person", metavar="NAME", help="Say when they arrive. May be repeated."),
]
_PICTURES = typer.Option(help="Send a picture of the face.")


@app.command("list")
def list_recipients(state: State = None, json: Json = False) -> None:
    """Show the recipients, without their addresses."""
    found = client(state).ask(ListRecipients(), list[RecipientListing])
    if json:
        for recipient in found:
            print_json(recipient)
    else:
        _print(found)


@app.command()
def add(
    name: Name,
    webhook: Annotated[
        bool, typer.Option("--webhook", help="Post signed entries, and print the secret once.")
    ] = False,
    events: Events = None,
    people: People = None,
    pictures: Annotated[bool, _PICTURES] = False,
    state: State = None,
) -> None:
    """Add a recipient. Asks for its address: an Apprise URL, or a webhook's."""
    request = AddRecipient(
        name, _ask_address(), webhook, _split(events), tuple(people or ()), pictures
    )
    _print_saved(client(state).ask(request, SavedRecipient))


@app.command("set")
def edit(
    name: Name,
    address: Annotated[bool, typer.Option("--address", help="Ask for a new address.")] = False,
    events: Events = None,
    people: People = None,
    remove_person: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Stop saying when they arrive.")
    ] = None,
    pictures: Annotated[bool | None, _PICTURES] = None,
    new_secret: Annotated[
        bool, typer.Option("--new-secret", help="Replace a webhook's secret, and print it once.")
    ] = False,
    new_name: Annotated[
        str | None, typer.Option("--name", metavar="NEW", help="Rename it.")
    ] = None,
    state: State = None,
) -> None:
    """Change a recipient. Whatever is waiting for it is still sent."""
    request = EditRecipient(
        name,
        new_name,
        _ask_address() if address else None,
        _split(events),
        tuple(people or ()),
        tuple(remove_person or ()),
        pictures,
        new_secret,
    )
    if request == EditRecipient(name):
        raise FacelatchError("nothing to change. See `facelatch notifications set --help`.")
    _print_saved(client(state).ask(request, SavedRecipient))


@app.command("test")
def send_test(name: Name, state: State = None) -> None:
    """Send a test, and wait until it is taken."""
    client(state).ask(SendTest(name))
    print("The test was delivered.")


@app.command()
def remove(name: Name, state: State = None) -> None:
    """Remove a recipient, with whatever is waiting for it."""
    client(state).ask(RemoveRecipient(name))
    print(printable(f"{name} is removed."))


def _ask_address() -> str:
    return ask_secret("Address (not shown)", twice=False)


def _split(typed: str | None) -> tuple[str, ...] | None:
    return None if typed is None else tuple(typed.replace(",", " ").split())


def _print_saved(saved: SavedRecipient) -> None:
    if saved.secret is None:
        _print([saved.recipient])
        return
    if sys.stdout.isatty():
        print("This signing secret is shown only once.", file=sys.stderr)
    print(saved.secret)


def _print(recipients: Sequence[RecipientListing]) -> None:
    rows = [
        (
            each.name,
            each.id,
            each.service,
            "all" if set(each.events) == set(KINDS) else ",".join(each.events) or "-",
            "yes" if each.pictures else "no",
            ", ".join(person.name for person in each.people) or "-",
        )
        for each in recipients
    ]
    print_table([("NAME", "ID", "SERVICE", "EVENTS", "PICTURES", "ARRIVALS"), *rows])
    for each in recipients:
        if each.failure:
            print(f"Not delivered to {each.name}: {each.failure}")
