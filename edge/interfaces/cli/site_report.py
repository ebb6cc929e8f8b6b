"""A site's doors, for a terminal."""

from datetime import datetime

from edge.interfaces.cli.options import print_table
from edge.interfaces.client.connection import Client
from edge.service.messages.site import DoorListing, GetSite, SiteStatus
from edge.system.text import printable

_CONFIRMING_SECONDS = 3


def print_confirmations(hub: Client) -> None:
    """After a change. It prints nothing unless this is a hub with doors."""
    site = hub.ask(GetSite(_CONFIRMING_SECONDS), SiteStatus)
    doors = [d for d in site.doors if site.role == "hub" and d.state in ("online", "offline")]
    for wanted, label in ((True, "Confirmed by"), (False, "NOT YET CONFIRMED by")):
        if names := [door.name for door in doors if door.confirmed is wanted]:
            print(printable(f"{label}: {', '.join(names)}."))


def print_site(site: SiteStatus) -> None:
    rows: list[tuple[str, ...]] = [("DOOR", "STATE", "MODE", "VERSION", "LAST CONTACT", "ROSTER")]
    for door in site.doors:
        heard = door.last_contact and datetime.fromtimestamp(door.last_contact).astimezone()
        roster = (
            "-" if door.state == "invited" else "current" if door.confirmed else "NOT CONFIRMED"
        )
        contact = f"{heard:%Y-%m-%d %H:%M:%S}" if heard else "-"
        row = door.name, door.state, door.mode or "-", door.version or "-", contact, roster
        rows.append(tuple(map(printable, row)))
    print_table(rows)
    for door in site.doors:
        for note in _notes(door):
            print(printable(f"{door.name}: {note}"))
    if site.stale_hours:
        print(
            f"A door refuses everyone after {site.stale_hours:g} hours without word from the hub."
        )


def _notes(door: DoorListing) -> list[str]:
    notes = [f"alarm, {name}: {cause}" for name, cause in door.alarms.items()]
    if door.unconfirmed:
        notes.append(f"may still admit {', '.join(door.unconfirmed)}")
    if door.held:
        notes.append("holds back changes. See them at the hub with `facelatch site approve`.")
    return notes
