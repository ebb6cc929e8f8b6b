"""`facelatch people teach` and `facelatch people refusals`."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from msgspec.structs import replace

from edge.domain.teaching import source_of_file
from edge.interfaces.cli.options import (
    DespiteDifference,
    DespiteLikeness,
    Json,
    Name,
    State,
    Yes,
    client,
    confirm,
    print_table,
)
from edge.interfaces.client.connection import Client
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.teaching import ListRefusals, Teach, Teaching, UndoTeaching
from edge.store.entries import Entry
from edge.system.errors import FacelatchError
from edge.system.text import printable


def teach(
    name: Name,
    photos: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A photo, a clip or a folder of them.")
    ] = None,
    entry: Annotated[
        int | None, typer.Option(metavar="ID", help="A refusal. `people refusals` lists them.")
    ] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take those pictures away, or else the last teaching's.")
    ] = False,
    despite_likeness: DespiteLikeness = False,
    despite_difference: DespiteDifference = False,
    yes: Yes = False,
    state: State = None,
) -> None:
    """Add pictures to someone's face, such as one with their new glasses."""
    from edge.interfaces.cli import faces
    from edge.interfaces.cli.portraits import drawn

    if (photos and entry is not None) or not (photos or undo or entry is not None):
        raise FacelatchError("give either --photos PATH or --entry ID.")
    door, paths = client(state), faces.photo_paths(photos or ())
    if photos and not paths:
        raise FacelatchError("there is no photo in that folder.")
    if undo:
        with faces.opened(paths) as files:
            sources = tuple(source_of_file(file) for _, file in files)
        print(f"Pictures taken away: {door.ask(UndoTeaching(name, entry, sources), int)}.")
        return
    request = Teach(name, entry, despite_likeness, despite_difference)
    asks = sys.stdin.isatty() and not yes
    found = _ask(door, replace(request, preview=asks), paths)
    faces.say_left_out(found.left_out)
    if asks and found.pictures:
        typer.echo(drawn(found.pictures), err=True)
        faces.check_doubts(found, request, found.name)
        confirm(printable(f"Is this {found.name}, in every picture?"), yes=False)
        found = _ask(door, request, paths)
    faces.check_doubts(found, request, found.name)
    if not found.saved:
        raise FacelatchError("nothing new to teach. Give photos that show the face from the front.")
    if found.waits_at_hub:
        print(f"Pictures sent: {len(found.pictures)}; {faces.WAITS_AT_HUB}")
        return
    print(printable(f"Pictures taught to {found.name}: {len(found.pictures)}. --undo reverts it."))


def refusals(state: State = None, json: Json = False) -> None:
    """List the latest refusals whose picture can be taught."""
    from edge.interfaces.journal_export import as_json, local_time

    door = client(state)
    found, zone = door.ask(ListRefusals(), list[Entry]), door.ask(GetStatus(), Status).time_zone
    if json:
        print(as_json(found, zone), end="")
        return
    rows = [
        (str(e.id), f"{local_time(e.time, zone):%Y-%m-%d %H:%M:%S}", e.reason, e.nearest or "-")
        for e in found
    ]
    print_table([("ENTRY", "TIME", "REASON", "NEAREST"), *rows])


def _ask(door: Client, request: Teach, paths: Sequence[str]) -> Teaching:
    from edge.interfaces.cli.faces import opened
    from edge.interfaces.client.faces import send_photos

    if request.entry is not None:
        return door.ask(request, Teaching)
    with opened(paths) as files:
        return send_photos(door, request, files, Teaching)
