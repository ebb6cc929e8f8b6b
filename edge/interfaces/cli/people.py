"""`facelatch people`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from edge.domain.edits import Edit
from edge.domain.errors import NoConsentError
from edge.domain.people import AuthMode, Standing
from edge.domain.schedule import likely_slips
from edge.interfaces.cli.options import (
    STATE_VARIABLE,
    Json,
    State,
    Yes,
    ask_secret,
    client,
    confirm,
    confirm_at_a_terminal,
    print_json,
)
from edge.interfaces.client.questions import question_before_forgetting
from edge.service.messages.door import EditHolidays, Holidays
from edge.service.messages.faces import AddFace
from edge.service.messages.people import (
    EditPerson,
    Forget,
    Listing,
    ListPeople,
    Rename,
    SetStanding,
)
from edge.system.errors import FacelatchError
from edge.system.text import printable

app = typer.Typer(help="See and change who may enter.", rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME", help="A name, or an id.")]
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
) -> None:
    """Show everyone, or one person."""
    found = client(state).ask(ListPeople(name), People)
    if json:
        for person in found:
            # The revision serves only the page's forms, and differs between equal doors.
            print_json({key: value for key, value in asdict(person).items() if key != "revision"})
    else:
        print_people(found)


@app.command("add", help="Add someone with a face, a card or a PIN.")
@app.command("set", help="Change someone's face, hours, cards, PIN or record of consent.")
def edit(
    context: typer.Context,
    name: Name,
    schedule: Annotated[
        str | None,
        typer.Option(metavar="HOURS", help="Such as 'mon-fri 08:00-18:00', or 'always'."),
    ] = None,
    starts: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="'2027-03-01 14:00', or 'none'.")
    ] = None,
    ends: Annotated[
        str | None,
        typer.Option("--until", metavar="DATE", help="A bare date includes that day. Or 'none'."),
    ] = None,
    entry: Annotated[
        AuthMode | None, typer.Option(case_sensitive=False, help="What they have to show.")
    ] = None,
    card: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="Give them this card.")
    ] = None,
    remove_card: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="Withdraw this card.")
    ] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Ask for a new PIN.")] = False,
    no_pin: Annotated[bool, typer.Option("--no-pin", help="Remove their PIN.")] = False,
    consent: Annotated[
        str | None,
        typer.Option(metavar="NOTE", help="Record how they agreed to the use of a face."),
    ] = None,
    photos: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Take their face from this photo, clip or folder."),
    ] = None,
    camera: Annotated[
        bool, typer.Option("--camera", help="Take their face from the door's camera, now.")
    ] = False,
    despite_likeness: Annotated[
        bool, typer.Option("--despite-likeness", help="Even if it looks like someone already here.")
    ] = False,
    despite_difference: Annotated[
        bool, typer.Option("--despite-difference", help="Even if it is unlike their present face.")
    ] = False,
    namesake: Annotated[
        bool, typer.Option("--namesake", help="Add them even if someone else has that name.")
    ] = False,
    yes: Yes = False,
    state: State = None,
) -> None:
    if photos and camera:
        raise FacelatchError("choose --photos or --camera, not both.")
    if pin and no_pin:
        raise FacelatchError("choose --pin or --no-pin, not both.")
    change = Edit(
        _cleared_by(schedule, "always"),
        _cleared_by(starts, "none"),
        _cleared_by(ends, "none"),
        entry,
        tuple(card or ()),
        tuple(remove_card or ()),
        _new_pin() if pin else "" if no_pin else None,
        _cleared_by(consent, "none"),
    )
    confirm_at_a_terminal(likely_slips(change.schedule or "", None), yes=yes)
    new = context.info_name == "add"
    if photos or camera:
        from edge.interfaces.cli.faces import enrol

        if new and not change.consent:  # found out now, and not after the capture
            raise NoConsentError(name)
        request = AddFace(
            name, change, new, despite_likeness, despite_difference, namesake=namesake
        )
        print_people([enrol(client(state), request, photos or (), yes=yes)])
        return
    if change == Edit() and not new:
        raise FacelatchError("nothing to change. See `facelatch people set --help`.")
    print_people(client(state).ask(EditPerson(name, change, new, None, namesake), People))


@app.command()
def rename(
    name: Name, new: Annotated[str, typer.Argument(metavar="NEW")], state: State = None
) -> None:
    """Change someone's name. Their face, cards, PIN and journal entries stay theirs."""
    print_people(client(state).ask(Rename(name, new), People))


@app.command("allow", help="Approve a new face, or end a suspension or a revocation.")
@app.command("suspend", help="Refuse someone for now. They keep their cards and PIN.")
@app.command("revoke", help="Refuse someone, and take away their cards and PIN.")
def set_standing(context: typer.Context, name: Name, state: State = None) -> None:
    standing = next(each for each in Standing if each.startswith(str(context.info_name)))
    print_people(client(state).ask(SetStanding(name, standing), People))


@app.command()
def forget(name: Name, yes: Yes = False, state: State = None) -> None:
    """Erase someone's templates, pictures and name from this device, for good."""
    door = client(state)
    [person] = door.ask(ListPeople(name), People)
    confirm(printable(question_before_forgetting(person)), yes=yes)
    door.ask(Forget(person.id))
    print(printable(f"{person.name} is erased from this device."), COPIES_ELSEWHERE)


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


def print_people(people: Iterable[Listing]) -> None:
    rows = [("NAME", "NOW", "WAYS IN", "LIMITS AND NOTES")]
    for person in people:
        notes = [
            person.has_namesake and f"id {person.id}",
            person.schedule,
            person.starts and f"from {person.starts}",
            person.ends and f"until {person.ends}",
            "face waits for `people allow`" if person.face == "waiting" else None,
            *(f"card {card}" for card in person.cards),
            person.consent and f"consent: {person.consent.note}",
        ]
        note = "; ".join(note for note in notes if isinstance(note, str))
        ways = ", ".join(person.ways_in) or "-"
        rows.append((printable(person.name), person.refusal or "may enter", ways, printable(note)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _cleared_by(text: str | None, word: str) -> str | None:
    """An empty shell variable must not lift a limit."""
    if text is not None and not text.strip():
        raise FacelatchError(
            f"an empty value could be a slip. To clear that setting, write '{word}'."
        )
    return "" if text and text.strip().lower() == word else text


def _new_pin() -> str:
    if pin := ask_secret("PIN", twice=True).strip():
        return pin
    raise FacelatchError("no PIN was given.")
