"""A sheet's cells as text, and the limits on its size."""

from collections.abc import Iterable, Sequence

import msgspec

from edge.domain.imports.rows import MAX_ROWS
from edge.interfaces.spreadsheets.headings import Header
from edge.system.errors import UnreadableError

MAX_BYTES = 20 << 20
MAX_COLUMNS = 500
NO_HEADER = "no column has the heading 'name'. Put a row of headings above the people."


class Line(msgspec.Struct, array_like=True, gc=False):
    number: int
    cells: list[str]
    """Those in `Table.headings`."""
    first: str
    """The first that is filled, in any column."""
    filled: int
    surplus: str = ""
    """In a CSV file, a cell beyond the last heading."""


class Table(msgspec.Struct):
    """Only the columns that are imported, and only the rows that hold anything."""

    headings: list[str]
    columns: dict[str, list[int]]
    lines: list[Line]
    notes: list[str]

    def cells(self, *fields: str) -> list[str]:
        places = [place for field in fields for place in self.columns.get(field, ())]
        return [line.cells[place] for line in self.lines for place in places]


def table_of(header: Header, rows: Iterable[Sequence[str]], *, is_csv: bool) -> Table:
    """`rows` start at the top of the sheet."""
    width, columns = len(header.cells), header.columns()
    if width > MAX_COLUMNS:
        raise UnreadableError(f"it has more than {MAX_COLUMNS} columns. Delete some.")
    used = sorted(place for places in columns.values() for place in places)
    headings = [header.cells[place].strip() for place in used]
    lines: list[Line] = []
    for place, row in enumerate(rows):
        if place <= header.place or not any(row):
            continue
        filled = [text for cell in row if (text := cell.strip())]
        cells = [row[column].strip() if column < len(row) else "" for column in used]
        if not filled or cells == headings:  # as on each page of a report
            continue
        if len(lines) == MAX_ROWS:
            raise UnreadableError(f"it has more than {MAX_ROWS:,} rows. Delete some.")
        surplus = next(filter(str.strip, row[width:]), "") if is_csv else ""
        lines.append(Line(place + 1, cells, filled[0], len(filled), surplus))
    ignored = [repr(c.strip()) for n, c in enumerate(header.cells) if c.strip() and n not in used]
    notes = [f"These columns are not imported: {', '.join(ignored)}."] if ignored else []
    places = {field: list(map(used.index, each)) for field, each in columns.items()}
    return Table(headings, places, lines, notes)
