"""People as a table, for a terminal."""

from collections.abc import Iterable

from edge.interfaces.cli.options import print_table
from edge.service.messages.people import (
    Listing,
)
from edge.system.text import printable


def print_people(people: Iterable[Listing]) -> None:
    rows = [("NAME", "NOW", "WAYS IN", "LIMITS AND NOTES")]
    for person in people:
        notes = [
            person.has_namesake and f"id {person.id}",
            person.member_id and f"member {person.member_id}",
            bool(person.groups) and f"in {', '.join(person.groups)}",
            person.hours,
            person.uses_left is not None and f"uses left: {person.uses_left}",
            person.starts and f"from {person.starts}",
            person.ends and f"until {person.ends}",
            "face waits for `people allow`" if person.face == "waiting" else None,
            *(f"card {card}" for card in person.cards),
            person.consent and f"consent: {person.consent.note}",
        ]
        note = "; ".join(note for note in notes if isinstance(note, str))
        ways = ", ".join(person.ways_in) or "-"
        rows.append((printable(person.name), person.refusal or "may enter", ways, printable(note)))
    print_table(rows)
