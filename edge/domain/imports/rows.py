"""People as the rows of a spreadsheet, in the plain form that the door reads and writes."""

from datetime import datetime, time, timedelta

import msgspec

from edge.domain.groups import Groups
from edge.domain.people import Person
from edge.domain.schedule import ALWAYS, Schedule, describe

MAX_ROWS = 50_000

HEADINGS = {
    "member_id": "member id",
    "name": "name",
    "groups": "groups",
    "cards": "card",
    "starts": "from",
    "ends": "until",
    "schedule": "schedule",
    "consent": "consent",
}
"""For each of a `Row`'s fields, in the order of an export."""


class Row(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """None leaves a setting as it is, and an empty value clears it."""

    number: int
    name: str
    member_id: str | None = None
    """Or the permanent id of someone who has none."""
    groups: tuple[str, ...] | None = None
    cards: tuple[str, ...] | None = None
    starts: str | None = None
    ends: str | None = None
    """As typed: a bare date includes its whole day."""
    schedule: str | None = None
    consent: str | None = None

    def text(self, field: str) -> str:
        value = getattr(self, field) or ""
        return value if isinstance(value, str) else "; ".join(value)


class Problem(msgspec.Struct, frozen=True, gc=False):
    """A cell that stops the whole import."""

    row: int
    column: str
    value: str
    cause: str

    @classmethod
    def of(cls, row: Row, field: str, cause: str) -> "Problem":
        return cls(row.number, HEADINGS[field], row.text(field), cause)

    def __str__(self) -> str:
        value = self.value if len(self.value) <= 60 else self.value[:60] + "…"
        return f"row {self.row}, column {self.column!r}, value {value!r}: {self.cause}"


def row_of(person: Person, groups: Groups, number: int = 0) -> Row:
    return Row(
        number,
        person.name,
        person.member_id,
        tuple(groups[each].name for each in person.groups if each in groups),
        tuple(map(str, person.cards)),
        typed_date(person.starts, is_end=False),
        typed_date(person.ends, is_end=True),
        _typed_hours(person.schedule),
        person.consent.note if person.consent else "",
    )


def typed_date(moment: datetime | None, *, is_end: bool) -> str:
    """The reverse of `parse_local`."""
    if moment is None:
        return ""
    if moment.time() == time():
        return (moment.date() - timedelta(is_end)).isoformat()
    return moment.isoformat(" ", "seconds" if moment.second else "minutes")


def _typed_hours(schedule: Schedule | None) -> str:
    return "" if schedule is None else "always" if schedule == ALWAYS else describe(schedule)
