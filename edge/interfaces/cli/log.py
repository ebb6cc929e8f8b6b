"""`facelatch log`."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from edge.domain.changes import ChangeRecord
from edge.interfaces.cli.options import Json, State, client, print_json
from edge.interfaces.client.connection import Client
from edge.service.messages.history import Log, ReadChanges, ReadLog
from edge.store.entries import KINDS, Query
from edge.system.errors import FacelatchError

_FOLLOW_SECONDS = 0.3


def log(
    person: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    kind: Annotated[
        list[str] | None, typer.Option("--kind", metavar="KIND", help=f"{', '.join(KINDS)}.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Such as 2027-03-01 or '2027-03-01 14:00'.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="A bare date includes that day.")
    ] = None,
    last: Annotated[
        int | None,
        typer.Option(
            "--last",
            "-n",
            min=1,
            help="Only the newest. Default: 50, or all with --since, --json or --csv.",
        ),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Wait for more.")] = False,
    json: Json = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")] = False,
    picture: Annotated[
        tuple[int, Path] | None, typer.Option(metavar="ID FILE", help="Save an entry's snapshot.")
    ] = None,
    changes: Annotated[
        bool, typer.Option("--changes", help="Print the change log instead, as JSON lines.")
    ] = False,
    state: State = None,
) -> None:
    """Show what the door has decided, and why."""
    from edge.interfaces import journal_export as export
    from edge.interfaces.client.pages import pages

    door = client(state)
    if changes:
        return _print_changes(door)
    if picture:
        return _save_picture(door.ask(ReadLog(_only(picture[0])), Log), *picture)
    kinds = tuple(word.strip().lower() for words in kind or () for word in words.split(","))
    if unknown := set(kinds) - set(KINDS):
        raise FacelatchError(f"no kind is called {min(unknown)!r}. Choose from {', '.join(KINDS)}.")
    if json and csv:
        raise FacelatchError("choose --json or --csv, not both.")
    if last is None and (follow or not (since or json or csv)):
        last = None if since else Query().limit
    write = export.as_csv if csv else export.as_json if json else export.as_text
    request = ReadLog(Query(person, kinds), since, until)
    header = export.CSV_HEADER if csv else ""
    while True:
        for page in pages(door, request, last):
            text, header = header + write(page.entries, page.time_zone), ""
            sys.stdout.buffer.write(
                text.encode() if csv else text.encode(sys.stdout.encoding, "backslashreplace")
            )
            sys.stdout.buffer.flush()
            if page.entries:
                request = replace(request, query=replace(request.query, after=page.entries[-1].id))
        if not follow:
            return None
        last = None
        time.sleep(_FOLLOW_SECONDS)


def _print_changes(door: Client) -> None:
    after = 0
    while page := door.ask(ReadChanges(after), list[ChangeRecord]):
        for change in page:
            print_json(change)
        after = page[-1].id


def _only(entry: int) -> Query:
    return Query(after=entry - 1, before=entry + 1, pictures=True)


def _save_picture(found: Log, entry: int, path: Path) -> None:
    from edge.system.private import write_private

    if not found.entries or not found.entries[0].picture:
        raise FacelatchError(f"entry {entry} has no snapshot. `journal.snapshots` turns them on.")
    with write_private(path) as file:
        file.write(found.entries[0].picture)
