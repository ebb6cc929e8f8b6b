"""`facelatch invitations`."""

import logging
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from edge.domain.errors import UnknownPersonError
from edge.domain.invitations import State as Stage
from edge.interfaces.cli.options import (
    DespiteDifference,
    DespiteLikeness,
    Json,
    Name,
    State,
    Yes,
    client,
    confirm,
    print_json,
    print_table,
)
from edge.interfaces.client.connection import Client
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.faces import Enrolled
from edge.service.messages.invitations import (
    ApproveFace,
    GetSentFace,
    InvitationListing,
    Invite,
    IssuedInvitation,
    ListInvitations,
    RevokeInvitation,
    SentFace,
)
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.text import printable

log = logging.getLogger(__name__)

app = typer.Typer(
    help="Invite people to send their own face from their phone, and approve it.",
    rich_markup_mode=None,
    no_args_is_help=True,
)


@app.command()
def add(
    name: Name,
    new: Annotated[bool, typer.Option("--new", help="Add this person too.")] = False,
    namesake: Annotated[
        bool, typer.Option("--namesake", help="With --new: even if someone has that name.")
    ] = False,
    until: Annotated[
        str, typer.Option(metavar="DATE", help="When the link expires: a date, or like +2h.")
    ] = Invite("").until,
    address: Annotated[
        str | None, typer.Option(metavar="URL", help="Where their phone reaches the page.")
    ] = None,
    state: State = None,
) -> None:
    """Print a link that is good once. A terminal also gets it as a QR code."""
    door, page = client(state), _page_address(address, state)
    try:
        issued = door.ask(Invite(name, new, namesake, until), IssuedInvitation)
    except UnknownPersonError as error:
        raise FacelatchError(f"{error} To invite someone new, add --new.") from error
    print(link := page + issued.path, flush=True)
    if sys.stderr.isatty():
        import segno

        segno.make_qr(link).terminal(sys.stderr, compact=True)  # or it would pass 80 columns
    [(_, _, expires, _)] = _rows(door, [issued.invitation])
    log.info("%s", printable(f"give this to {issued.invitation.name} alone. It expires {expires}."))


@app.command("list")
def list_invitations(state: State = None, json: Json = False) -> None:
    """Show the links, and the faces that wait for approval."""
    door = client(state)
    found = door.ask(ListInvitations(), list[InvitationListing])
    if json:
        for invitation in found:
            print_json(invitation)
    else:
        print_table([("NAME", "STATE", "EXPIRES", "TRIES LEFT"), *_rows(door, found)])


@app.command()
def approve(
    name: Name,
    despite_likeness: DespiteLikeness = False,
    despite_difference: DespiteDifference = False,
    yes: Yes = False,
    state: State = None,
) -> None:
    """Let the face that they have sent open the door. A terminal shows it first."""
    from edge.interfaces.cli.faces import check_doubts
    from edge.interfaces.cli.portraits import drawn

    door = client(state)
    face = door.ask(GetSentFace(name), SentFace)
    invited = face.invitation
    if sys.stdin.isatty() and not yes:
        typer.echo(drawn(face.portraits), err=True)
        confirm(printable(f"Is this {invited.name}, in every picture?"), yes=False)
    request = ApproveFace(invited.person_id, invited.sent, despite_likeness, despite_difference)
    check_doubts(door.ask(request, Enrolled), request, invited.name)
    print(printable(f"The face of {invited.name} is approved."))


@app.command("revoke", help="End someone's link.")
@app.command("decline", help="Erase the face that they have sent.")
def revoke(name: Name, state: State = None) -> None:
    ended = client(state).ask(RevokeInvitation(name), InvitationListing)
    what = "face that was sent" if ended.state is Stage.WAITING else "link"
    print(printable(f"The {what} for {ended.name} is deleted."))


def _page_address(given: str | None, state: Path | None) -> str:
    from edge.interfaces.web.hosts import page_urls

    if given is not None:
        if not re.fullmatch(r"https?://[^/?#\s]+/?", given):
            raise FacelatchError("write the address like https://door.example.org:8443.")
        return given.rstrip("/")
    if (settings := Places.of(state).read_config().web) is None:
        raise FacelatchError("a link opens the door's page, which is off. Add [web] to door.toml.")
    if settings.endpoint[0].is_loopback:
        log.warning("the page listens only on this device. If a proxy serves it, give --address.")
    return page_urls(settings)[0].rstrip("/")


def _rows(door: Client, found: Iterable[InvitationListing]) -> list[tuple[str, str, str, str]]:
    from edge.interfaces.journal_export import local_time

    zone = door.ask(GetStatus(), Status).time_zone
    return [
        (i.name, i.state, "-", "-")
        if i.state is Stage.WAITING
        else (i.name, i.state, f"{local_time(i.expires, zone):%Y-%m-%d %H:%M}", str(i.tries_left))
        for i in found
    ]
