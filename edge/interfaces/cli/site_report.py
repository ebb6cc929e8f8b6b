"""A site's doors, for a terminal."""

from datetime import datetime

from edge.interfaces.cli.options import print_table
from edge.interfaces.client.confirmations import confirmations
from edge.interfaces.client.connection import Client
from edge.service.messages.site import DoorListing, SiteStatus
from edge.system.text import printable


def print_confirmations(hub: Client) -> None:
    for label, names in zip(("Confirmed", "NOT YET CONFIRMED"), confirmations(hub), strict=True):
        if names:
            print(printable(f"{label} by: {', '.join(names)}."))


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
    if door.forgotten:
        notes.append(f"has forgotten {', '.join(door.forgotten)}. Forget them at the hub too.")
    if door.held:
        notes.append("holds back changes. See them at the hub with `facelatch site approve`.")
    return notes
