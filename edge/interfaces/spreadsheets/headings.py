"""Finding the row of headings, and what each column holds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from edge.domain.imports.rows import HEADINGS
from edge.system.errors import UnreadableError

SEARCHED_ROWS = 100
Columns = dict[str, list[int]]
"""For each of a `Row`'s fields, the places of the cells that make it up."""

_NUMBER = "(id|no|nr|num|number)"
_DAY = "(date|day|on|at)?"
_PATTERNS = {
    "member_id": rf"(member(ship)?|employee|staff|student|user|person(nel)?){_NUMBER}|id{_NUMBER}?",
    "name": r"(full|display|members?|person|employee)?names?|member|person|employee|(card)?holder",
    "first_name": r"(first|given|fore)names?|first",
    "last_name": r"(last|family|sur)name|last",
    "groups": r"(access|member)?groups?(names?|\d)?|teams?",
    "cards": rf"(access|key|rfid)?(card|badge|fob|tag)s?{_NUMBER}?s?\d?|rfid",
    "starts": rf"(valid|access|active)?(from|starts?|begins?){_DAY}|firstday|datefrom",
    "ends": (
        r"(valid|access|active|paid|member(ship)?)?"
        rf"(until|till|to|through|thru|ends?|expir(y|es?|ation)){_DAY}|lastday|dateto"
    ),
    "schedule": r"(access|weekly)?(schedule|hours)|accesstimes",
    "consent": r"(face|photo)?consent(note|given)?",
}
_HEADING = re.compile("|".join(f"(?P<{field}>{pattern})" for field, pattern in _PATTERNS.items()))
_MAY_REPEAT = ("groups", "cards")


class Header(NamedTuple):
    place: int
    cells: Sequence[str]
    found: Columns

    def columns(self) -> Columns:
        """Where several could be one column, the one with the usual heading is."""
        columns = {field: self._chosen(field) for field in self.found}
        first, last = columns.pop("first_name", []), columns.pop("last_name", [])
        whole = columns.get("name", [])
        if first and last:  # "member" may then be anything
            whole = [place for place in whole if "name" in _plain(self.cells[place])]
        # Beside only a surname or a first name, "name" is the other half.
        columns["name"] = (whole or first + last) if first and last else first + whole + last
        return columns

    def _chosen(self, field: str) -> list[int]:
        places = self.found[field]
        if len(places) == 1 or field in _MAY_REPEAT:
            return places
        usual = HEADINGS.get(field, field.replace("_", " "))
        if len(exact := [p for p in places if _plain(self.cells[p]) == _plain(usual)]) == 1:
            return exact
        names = " and ".join(repr(self.cells[place]) for place in places[:2])
        raise UnreadableError(
            f"the columns {names} could both be {usual!r}. Give that heading to only one of them."
        )


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """Of the rows that head a column of names, the first with the most known headings."""
    headers = []
    for place, cells in enumerate(rows[:SEARCHED_ROWS]):
        found: Columns = defaultdict(list)
        for column, cell in enumerate(cells):
            if 0 < len(cell) < 100 and (known := _HEADING.fullmatch(_plain(cell))):
                found[str(known.lastgroup)].append(column)
        if "name" in found or {"first_name", "last_name"} <= found.keys():
            headers.append(Header(place, cells, dict(found)))
    return max(headers, key=lambda header: len(header.found), default=None)


def _plain(heading: str) -> str:
    """Less case, spacing, punctuation and any hint in brackets."""
    text = unicodedata.normalize("NFKC", heading).casefold()
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", re.sub(r"(?<=\w) ?#", "no", text))
