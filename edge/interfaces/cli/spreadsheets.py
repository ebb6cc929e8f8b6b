"""`facelatch people import`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from edge.interfaces.cli.files import Widen
from edge.interfaces.cli.options import State, Yes, client, confirm
from edge.interfaces.spreadsheets.dates import DateOrder
from edge.interfaces.spreadsheets.wording import sections, summary
from edge.service.messages.spreadsheets import Imported, ImportPeople
from edge.system.text import printable


def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, XLSX or ODS.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show every change, and make none.")
    ] = False,
    widen: Widen = False,
    yes: Yes = False,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which sheet, if several list people.")
    ] = None,
    dates: Annotated[
        DateOrder | None, typer.Option(help="How to read a date such as 03/04/2040.")
    ] = None,
    state: State = None,
) -> None:
    """Add and change people from a spreadsheet, matched by member id.

    Its columns are member id, name, groups, card, from, until, schedule and consent. Only name is
    needed. Whoever is not in the file stays as they are.
    """
    from edge.interfaces.client.spreadsheets import import_people, open_sheet

    with file.open("rb") as opened:
        rows = open_sheet(opened, printable(str(file)), sheet, dates)
    door, seen = client(state), None
    if dry_run or not yes:
        preview = _show(import_people(door, rows, ImportPeople(preview=True, widen=True)))
        needs_approval = bool(preview.review.widenings) and not widen
        if dry_run or not preview.changes:
            flag = " What widens access will need --widen-access." if needs_approval else ""
            print(f"Nothing was changed.{flag}")
            return
        if needs_approval and sys.stdin.isatty():
            widen = typer.confirm("Widen access as listed?", err=True)
            if not widen:
                preview = _show(import_people(door, rows, ImportPeople(preview=True)))
        confirm("Import this?", yes=False)
        seen = preview.revision
    imported = import_people(door, rows, ImportPeople(widen=widen, seen=seen))
    if seen is None:
        _show(imported)
    if imported.review.withheld:
        print("Imported, except for what widens access. For that too, add --widen-access.")
    else:
        print("Imported." if imported.changes else "Nothing was changed.")


def _show(imported: Imported) -> Imported:
    for heading, lines in sections(imported).items():
        print("\n  ".join([heading, *map(printable, lines)]))
    print(summary(imported), flush=True)
    return imported
