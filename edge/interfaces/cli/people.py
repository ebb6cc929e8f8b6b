"""`facelatch people`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from edge.domain.people import Standing
from edge.interfaces.cli import person_archive, person_edit, spreadsheets, teaching
from edge.interfaces.cli.options import (
    STATE_VARIABLE,
    InGroup,
    Json,
    Name,
    Names,
    State,
    Yes,
    client,
    confirm,
    print_json,
)
from edge.interfaces.cli.people_table import print_people
from edge.interfaces.cli.site_report import print_confirmations
from edge.interfaces.client.connection import Client
from edge.interfaces.client.questions import question_before_forgetting
from edge.service.messages.door import EditHolidays, Holidays
from edge.service.messages.people import (
    FindPeople,
    Forget,
    ForgetMany,
    Listing,
    ListPeople,
    PeoplePage,
    Rename,
    SetStanding,
    SetStandingOfMany,
)
from edge.system.errors import FacelatchError
from edge.system.text import printable

app = typer.Typer(help="See and change who may enter.", rich_markup_mode=None)

People = list[Listing]

COPIES_ELSEWHERE = (
    "Copies elsewhere are yours to delete: their photos and the trainer's report, every bundle "
    "trained with them (train again without their folder), earlier backups and exports, and the "
    "system's own log, which has their name."
)


@app.callback(invoke_without_command=True)
def people(context: typer.Context, state: State = None, json: Json = False) -> None:
    if state:  # given before the subcommand, it must still mean this door
        os.environ[STATE_VARIABLE] = str(state)
    if context.invoked_subcommand is None:
        list_people(None, state, json)


@app.command("list")
def list_people(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    state: State = None,
    json: Json = False,
    group: Annotated[
        str | None, typer.Option("--group", metavar="GROUP", help="Only those in this group.")
    ] = None,
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="Only those with this name, member id or card.")
    ] = "",
    csv: Annotated[
        bool, typer.Option("--csv", help="Print CSV, which `people import` reads back.")
    ] = False,
) -> None:
    """Show everyone, or one person."""
    if name is not None and (group or search):
        raise FacelatchError("give a name, or --group and --search, not both.")
    if json and csv:
        raise FacelatchError("choose --json or --csv, not both.")
    door = client(state)
    if csv and name is None and not (group or search):
        return _print_csv(door, None)
    found = (
        _matching(door, search, group) if group or search else door.ask(ListPeople(name), People)
    )
    if csv:
        return _print_csv(door, {person.id for person in found})
    if json:
        for person in found:
            # The revision serves only the page's forms, and differs between equal doors.
            print_json({key: value for key, value in asdict(person).items() if key != "revision"})
    else:
        print_people(found)
    return None


app.command("add", help="Add someone with a face, a card or a PIN.")(person_edit.edit)
app.command("set", help="Change faces, hours, groups, cards, PINs or consent.")(person_edit.edit)
app.command()(teaching.teach)
app.command()(teaching.refusals)
app.command("import")(spreadsheets.import_file)
app.command()(person_archive.archive)


@app.command()
def rename(
    name: Name, new: Annotated[str, typer.Argument(metavar="NEW")], state: State = None
) -> None:
    """Change someone's name. Their face, cards, PIN and journal entries stay theirs."""
    print_people(client(state).ask(Rename(name, new), People))


@app.command("allow", help="Approve a new face, or end a suspension or a revocation.")
@app.command("suspend", help="Refuse someone for now. They keep their cards and PIN.")
@app.command("revoke", help="Refuse someone, and take away their cards and PIN.")
def set_standing(
    context: typer.Context, names: Names = None, all_in: InGroup = None, state: State = None
) -> None:
    standing = next(each for each in Standing if each.startswith(str(context.info_name)))
    if names and len(names) == 1 and not all_in:
        print_people(client(state).ask(SetStanding(names[0], standing), People))
    else:
        request = SetStandingOfMany(tuple(names or ()), all_in, standing=standing)
        print(f"People {standing}: {client(state).ask(request, int):,}.")
    if standing is not Standing.ALLOWED:
        print_confirmations(client(state))


@app.command()
def forget(
    names: Names = None, all_in: InGroup = None, yes: Yes = False, state: State = None
) -> None:
    """Erase someone's templates, pictures and name from this device, for good."""
    door = client(state)
    if all_in or not names or len(names) > 1:
        whom = ", ".join([*(names or ()), *([f"everyone in {all_in}"] if all_in else ())])
        if whom:
            confirm(printable(f"Erase {whom} from this device, for good?"), yes=yes)
        count = door.ask(ForgetMany(tuple(names or ()), all_in), int)
        print(f"People erased from this device: {count:,}.", COPIES_ELSEWHERE)
        print_confirmations(door)
        return
    [person] = door.ask(ListPeople(names[0]), People)
    confirm(printable(question_before_forgetting(person)), yes=yes)
    door.ask(Forget(person.id))
    print(printable(f"{person.name} is erased from this device."), COPIES_ELSEWHERE)
    print_confirmations(door)


@app.command()
def export(folder: Annotated[Path, typer.Argument(metavar="DIR")], state: State = None) -> None:
    """Write the portraits of those who were added at the door, as `train` reads them."""
    from edge.interfaces.cli import faces

    print(printable(f"People in {folder}: {faces.export(client(state), folder)}."))


@app.command()
def holidays(
    add: Annotated[list[str] | None, typer.Option(metavar="DATE")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="DATE")] = None,
    state: State = None,
) -> None:
    """Show or change the days on which only a schedule's holiday hours apply."""
    request = EditHolidays(tuple(add or ()), tuple(remove or ()))
    for day in client(state).ask(request, Holidays):
        print(f"{day} {day:%A}")


def _print_csv(door: Client, only: set[str] | None) -> None:
    from edge.interfaces.client.spreadsheets import export_people

    sys.stdout.buffer.write(export_people(door, only))


def _matching(door: Client, search: str, group: str | None) -> People:
    found: People = []
    after = None
    while True:
        page = door.ask(FindPeople(search, group, after=after, limit=1000), PeoplePage)
        found += page.items
        if (after := page.next) is None:
            return found
