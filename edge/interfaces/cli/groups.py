"""`facelatch groups`."""

from collections.abc import Iterable
from typing import Annotated

import typer
from msgspec.structs import asdict

from edge.domain.schedule import likely_slips
from edge.interfaces.cli.options import (
    Json,
    State,
    Yes,
    client,
    confirm_at_a_terminal,
    print_json,
    print_table,
)
from edge.interfaces.cli.site_report import print_confirmations
from edge.service.messages.groups import EditGroup, GroupListing, ListGroups, RemoveGroup
from edge.system.errors import FacelatchError
from edge.system.text import printable

app = typer.Typer(
    help="See and change the groups, whose members share their hours.",
    rich_markup_mode=None,
    no_args_is_help=True,
)

Name = Annotated[str, typer.Argument(metavar="GROUP")]


@app.command("list")
def list_groups(
    name: Annotated[str | None, typer.Argument(metavar="[GROUP]")] = None,
    state: State = None,
    json: Json = False,
) -> None:
    """Show every group, or one."""
    found = client(state).ask(ListGroups(name), list[GroupListing])
    if json:
        for group in found:
            print_json({key: value for key, value in asdict(group).items() if key != "revision"})
    else:
        _print(found)


@app.command("add", help="Add a group. Put people in it with `people set NAME --group GROUP`.")
@app.command("set", help="Change a group's hours, doors or name.")
def edit(
    context: typer.Context,
    name: Name,
    schedule: Annotated[
        str | None,
        typer.Option(metavar="HOURS", help="Such as 'mon-fri 08:00-18:00', 'always' or 'never'."),
    ] = None,
    door: Annotated[
        list[str] | None,
        typer.Option("--door", metavar="DOOR", help="On a site, let its members use this door."),
    ] = None,
    remove_door: Annotated[
        list[str] | None, typer.Option(metavar="DOOR", help="Take this door away from them.")
    ] = None,
    new_name: Annotated[
        str | None, typer.Option("--name", metavar="NEW", help="Rename it.")
    ] = None,
    yes: Yes = False,
    state: State = None,
) -> None:
    new = context.info_name == "add"
    request = EditGroup(name, new, new_name, schedule, tuple(door or ()), tuple(remove_door or ()))
    if request == EditGroup(name):
        raise FacelatchError("nothing to change. See `facelatch groups set --help`.")
    confirm_at_a_terminal(likely_slips(schedule or "", None), yes=yes)
    _print([client(state).ask(request, GroupListing)])
    if not new and (remove_door or schedule):
        print_confirmations(client(state))


@app.command()
def remove(name: Name, yes: Yes = False, state: State = None) -> None:
    """Remove a group. Its members stay, without its hours."""
    confirm_at_a_terminal(printable(f"Remove {name}? Its members lose its hours."), yes=yes)
    stranded = client(state).ask(RemoveGroup(name), int)
    print(printable(f"{name} is removed."))
    if stranded:
        print(f"People left with no hours: {stranded:,}. Give them a group or a --schedule.")
    print_confirmations(client(state))


def _print(groups: Iterable[GroupListing]) -> None:
    rows = [("GROUP", "MEMBERS", "HOURS", "DOORS")]
    rows += [
        (g.name, f"{g.members:,}", g.schedule or "-", ", ".join(g.doors) or "-") for g in groups
    ]
    print_table(rows)
