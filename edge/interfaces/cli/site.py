"""`facelatch site`."""

import socket
import sys
from typing import Annotated
from urllib.parse import urlsplit

import typer
from msgspec.structs import asdict

from edge.interfaces.cli.options import Json, State, Yes, client, confirm, print_json
from edge.interfaces.cli.site_report import print_confirmations, print_site
from edge.service.messages.site import (
    ApproveHeld,
    CreateSite,
    DoorInvitation,
    GetSite,
    InviteDoor,
    LeaveSite,
    LockDownDoors,
    RemoveDoor,
    SetStaleLimit,
    SiteStatus,
    UnlockDoor,
)
from edge.service.messages.site_link import Admission
from edge.system.errors import FacelatchError
from edge.system.text import printable

app = typer.Typer(
    help="Run many doors from one roster.", rich_markup_mode=None, no_args_is_help=True
)

Door = Annotated[str, typer.Argument(metavar="DOOR")]
_ANY_HOST = ("0.0.0.0", "[::]")
_LONGEST_CODE = 10_000


@app.command()
def create(
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where the hub listens for its doors.")
    ] = "0.0.0.0:4222",
    address: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="What the doors dial, if that is not the same."),
    ] = None,
    name: Annotated[str, typer.Option(metavar="DOOR", help="What to call this door.")] = "hub",
    state: State = None,
) -> None:
    """Make this door, or this computer, the hub."""
    from edge.interfaces.site.keys import new_hub_keys

    host, port = _endpoint(listen)
    own = f"{socket.gethostname().partition('.')[0]}.local" if host in _ANY_HOST else host
    dialled = "{}:{}".format(*_endpoint(address or own, port))
    client(state).ask(CreateSite(name, f"{host}:{port}", dialled, new_hub_keys()))
    print(f"This is now the hub. Its doors will dial {dialled}, so keep that address fixed.")
    print("While facelatch runs here, add a door with `facelatch site invite NAME`.")


@app.command()
def invite(
    door: Door,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="Admit everyone there, with no group naming it.")
    ] = False,
    hours: Annotated[float, typer.Option(min=0, max=720, help="For how long it is good.")] = 24,
    state: State = None,
) -> None:
    """Print a code with which one door can join, once. Keep it as secret as a key."""
    print(client(state).ask(InviteDoor(door, everyone, hours), DoorInvitation).code)
    print("On the new door, run `facelatch site join -` and paste that line.", file=sys.stderr)


@app.command()
def join(
    dash: Annotated[str, typer.Argument(metavar="-", help="The code is read from standard input.")],
    yes: Yes = False,
    state: State = None,
) -> None:
    """Make this door one of a site's."""
    import asyncio

    from edge.interfaces.site.joining import join_site
    from edge.service.site_codes import decode_invitation

    if dash != "-":
        raise FacelatchError("every user can read a command line. Write `-`, and paste the code.")
    if is_typed := sys.stdin.isatty():
        print("Paste the invitation, and press Enter:", file=sys.stderr)
    invitation = decode_invitation(
        (sys.stdin.readline if is_typed else sys.stdin.read)(_LONGEST_CODE)
    )

    def show(plan: Admission) -> None:
        for note in plan.notes:
            print(printable(note))
        if plan.needs_approval or (plan.notes and is_typed):
            confirm("From now on, people are changed at the hub. Join?", yes=yes)

    asyncio.run(join_site(client(state), invitation, show))
    print(printable(f"This door is now {invitation.name}, and follows {invitation.address}."))


@app.command()
def status(state: State = None, json: Json = False) -> None:
    """Show every door, and what it has not yet confirmed."""
    site = client(state).ask(GetSite(), SiteStatus)
    if site.role == "none":
        raise FacelatchError("this door is on its own. See `facelatch site --help`.")
    if json:
        for door in site.doors:
            print_json(asdict(door))
    else:
        print_site(site)


@app.command()
def remove(door: Door, state: State = None) -> None:
    """Cut a door off, or withdraw its invitation."""
    client(state).ask(RemoveDoor(door))
    print(printable(f"{door} is cut off. It keeps the copy that it has, and gets nothing more."))


@app.command()
def leave(yes: Yes = False, state: State = None) -> None:
    """Make this door a door on its own again, with the people that it has now."""
    confirm("No revocation at the hub will reach this door any more. Leave?", yes=yes)
    client(state).ask(LeaveSite())
    print("This door is on its own. At the hub, run `facelatch site remove` for it.")


@app.command()
def unlock(door: Door, state: State = None) -> None:
    """Release one door for one pulse."""
    client(state).ask(UnlockDoor(door))
    print(printable(f"{door} is unlocked."))


@app.command()
def lockdown(
    door: Annotated[str | None, typer.Argument(metavar="[DOOR]", help="Default: all.")] = None,
    end: Annotated[bool, typer.Option("--end", help="End it.")] = False,
    state: State = None,
) -> None:
    """Refuse everyone at one door or at all. The way out still works."""
    hub = client(state)
    hub.ask(LockDownDoors(door, not end))
    print_confirmations(hub)


@app.command("set")
def set_limit(
    stale_after: Annotated[
        str,
        typer.Option(
            metavar="HOURS",
            help="Without word from the hub for so long, a door refuses everyone. Or 'never'.",
        ),
    ],
    state: State = None,
) -> None:
    """Limit how old a door's copy of the roster may get."""
    try:
        hours = None if stale_after.lower() == "never" else float(stale_after.lower().rstrip("h "))
    except ValueError:
        hours = 0
    if hours is not None and not 0.1 <= hours <= 8760:
        raise FacelatchError("--stale-after takes hours, from 0.1 to 8760, or 'never'.")
    hub = client(state)
    hub.ask(SetStaleLimit(hours))
    print_confirmations(hub)


@app.command()
def approve(yes: Yes = False, state: State = None) -> None:
    """After the hub was restored: let the doors take the changes that they hold back."""
    hub = client(state)
    holding = [door for door in hub.ask(GetSite(2), SiteStatus).doors if door.approval]
    if not holding:
        raise FacelatchError("no door that is in contact holds anything back.")
    for door in holding:
        print(printable(f"{door.name} would let in:"), *map(printable, door.held), sep="\n  ")
    confirm("Some of these may have been taken away after the backup was made. Approve?", yes=yes)
    for door in holding:
        hub.ask(ApproveHeld(door.name, door.approval or ""))
    print_confirmations(hub)


@app.command()
def demo() -> None:
    """Run a hub and two doors on this computer, and show what they do. It needs nats-server."""
    from edge.interfaces.site.demo import run_demo

    run_demo()


def _endpoint(typed: str, usual_port: int = 4222) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{typed.strip()}")
        host, port = parts.hostname or "", usual_port if parts.port is None else parts.port
        is_plain = (
            host.isascii() and host.translate(dict.fromkeys(b".:-")).isalnum()
        ) or host == "::"
        if not (port and is_plain and parts.netloc == typed.strip() and "@" not in typed):
            raise ValueError
    except ValueError:
        raise FacelatchError(
            f"cannot read the address {typed!r}. Write it like 192.168.1.20:4222."
        ) from None
    return f"[{host}]" if ":" in host else host, port
