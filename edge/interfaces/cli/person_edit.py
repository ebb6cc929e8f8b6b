"""`facelatch people add` and `facelatch people set`."""

import sys
from typing import Annotated, Literal

import typer
from msgspec.structs import astuple

from edge.domain.edits import Edit
from edge.domain.errors import NoConsentError
from edge.domain.people import AuthMode
from edge.domain.schedule import likely_slips
from edge.interfaces.cli.cards import waiting_for_card
from edge.interfaces.cli.options import (
    DespiteDifference,
    DespiteLikeness,
    InGroup,
    Names,
    State,
    Yes,
    ask_secret,
    client,
    confirm_at_a_terminal,
)
from edge.interfaces.cli.people_table import print_people
from edge.interfaces.cli.site_report import print_confirmations
from edge.interfaces.client.connection import Client
from edge.service.messages.cards import AddCardFromReader
from edge.service.messages.faces import AddFace
from edge.service.messages.people import (
    EditMany,
    EditPerson,
    IssuedPin,
    IssuePin,
    Listing,
)
from edge.system.errors import FacelatchError


def edit(
    context: typer.Context,
    names: Names = None,
    all_in: InGroup = None,
    schedule: Annotated[
        str | None,
        typer.Option(
            metavar="HOURS",
            help="Such as 'mon-fri 08:00-18:00'; 'always'; or 'none' for their groups' alone.",
        ),
    ] = None,
    starts: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="'2027-03-01 14:00', or 'none'.")
    ] = None,
    ends: Annotated[
        str | None,
        typer.Option(
            "--until",
            metavar="DATE",
            help="A date, which is included; a span such as +2h; or 'none'.",
        ),
    ] = None,
    entry: Annotated[
        AuthMode | None, typer.Option(case_sensitive=False, help="What they have to show.")
    ] = None,
    group: Annotated[
        list[str] | None, typer.Option("--group", metavar="GROUP", help="Put them in this group.")
    ] = None,
    remove_group: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="Take them out of this group.")
    ] = None,
    member_id: Annotated[
        str | None, typer.Option(metavar="ID", help="Their number in your records, or 'none'.")
    ] = None,
    uses: Annotated[
        str | None, typer.Option(metavar="N", help="How many more times they may enter, or 'any'.")
    ] = None,
    card: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="Give them this card.")
    ] = None,
    card_from_reader: Annotated[
        bool, typer.Option("--card-from-reader", help="Give them the next card at the reader.")
    ] = False,
    remove_card: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="Withdraw this card.")
    ] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Ask for a new PIN.")] = False,
    new_pin: Annotated[bool, typer.Option("--new-pin", help="Print a random PIN.")] = False,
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
    despite_likeness: DespiteLikeness = False,
    despite_difference: DespiteDifference = False,
    namesake: Annotated[
        bool, typer.Option("--namesake", help="Add them even if someone else has that name.")
    ] = False,
    yes: Yes = False,
    state: State = None,
) -> None:
    if bool(photos) + camera + new_pin + card_from_reader > 1:
        raise FacelatchError(
            "choose one of --photos, --camera, --new-pin and --card-from-reader, not both. Add "
            "the other afterwards, with `people set`."
        )
    if pin + new_pin + no_pin > 1:
        raise FacelatchError("choose one of --pin, --new-pin and --no-pin, and not both.")
    change = Edit(
        _cleared_by(schedule, "none", advise="always"),
        _cleared_by(starts, "none"),
        _cleared_by(ends, "none"),
        entry,
        tuple(card or ()),
        tuple(remove_card or ()),
        _new_pin() if pin else "" if no_pin else None,
        _cleared_by(consent, "none"),
        _cleared_by(member_id, "none"),
        tuple(group or ()),
        tuple(remove_group or ()),
        _uses(uses),
    )
    confirm_at_a_terminal(likely_slips(change.schedule or "", None), yes=yes)
    new = context.info_name == "add"
    if all_in or len(names or ()) != 1:
        if new or new_pin or photos or camera or card_from_reader:
            raise FacelatchError("give one name. If it has spaces, put it in quotes.")
        count = client(state).ask(EditMany(tuple(names or ()), all_in, change), int)
        print(f"People changed: {count:,}.")
        if change.may_narrow:
            print_confirmations(client(state))
        return
    [name] = names or []
    if new_pin:
        issued = client(state).ask(IssuePin(name, change, new, namesake=namesake), IssuedPin)
        print("This PIN is shown only once.", file=sys.stderr)
        print(issued.pin)
        return
    if photos or camera:
        from edge.interfaces.cli.faces import enrol

        if new and not change.consent:  # found out now, and not after the capture
            raise NoConsentError(name)
        request = AddFace(
            name, change, new, despite_likeness, despite_difference, namesake=namesake
        )
        print_people([enrol(client(state), request, photos or (), yes=yes)])
        return
    request_edit = EditPerson(name, change, new, None, namesake)
    print_people(_save(client(state), request_edit, with_card=card_from_reader))
    if change.may_narrow and not new:
        print_confirmations(client(state))


def _save(door: Client, request: EditPerson, *, with_card: bool) -> list[Listing]:
    if with_card:
        with waiting_for_card(door):
            return door.ask(AddCardFromReader(*astuple(request)), list[Listing])
    if request.edit == Edit() and not request.new:
        raise FacelatchError("nothing to change. See `facelatch people set --help`.")
    return door.ask(request, list[Listing])


def _cleared_by(text: str | None, word: str, advise: str | None = None) -> str | None:
    """An empty shell variable must not lift a limit."""
    if text is not None and not text.strip():
        raise FacelatchError(
            f"an empty value could be a slip. To clear that setting, write '{advise or word}'."
        )
    return "" if text and text.strip().lower() == word else text


def _uses(typed: str | None) -> int | Literal[""] | None:
    if typed is None:
        return None
    if typed.lower() == "any":
        return ""
    if not (typed.isdecimal() and len(typed) < 10 and int(typed)):
        raise FacelatchError("--uses takes a number from 1 up, or 'any'.")
    return int(typed)


def _new_pin() -> str:
    if pin := ask_secret("PIN", twice=True).strip():
        return pin
    raise FacelatchError("no PIN was given.")
