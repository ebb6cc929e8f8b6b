"""`facelatch audit`."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

import typer

from edge.interfaces.audit_text import audit_lines
from edge.interfaces.cli.options import Json, State, client, print_json
from edge.interfaces.client.connection import Client
from edge.service.messages.accounts import AuditEntry, AuditPage, ReadAudit
from edge.service.messages.door import GetStatus, Status
from edge.system.text import printable

_USUAL, _PAGE = 50, 500


def audit(
    person: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only changes to them.")
    ] = None,
    last: Annotated[
        int | None,
        typer.Option(
            "--last",
            "-n",
            min=1,
            max=10**9,
            help="Only the newest. Default: 50, or all with --json.",
        ),
    ] = None,
    json: Json = False,
    state: State = None,
) -> None:
    """Show who changed what, with its state before and after, newest first."""
    door = client(state)
    zone = door.ask(GetStatus(), Status).time_zone
    for entry in islice(_entries(door, person), last or (None if json else _USUAL)):
        if json:
            print_json(entry)
        else:
            print("\n".join(map(printable, audit_lines(entry, zone))))


def _entries(door: Client, person: str | None) -> Iterator[AuditEntry]:
    before = None
    while True:
        page = door.ask(ReadAudit(person, before, _PAGE), AuditPage)
        yield from page.items
        if (before := page.next) is None:
            return
