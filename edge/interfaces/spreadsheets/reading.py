"""From a spreadsheet's file to plain rows."""

import re
from collections.abc import Callable
from typing import IO, Any, NamedTuple

from edge.domain.imports.rows import HEADINGS, Problem, Row
from edge.interfaces.spreadsheets.dates import DateOrder, DateReader
from edge.interfaces.spreadsheets.delimited import read_csv
from edge.interfaces.spreadsheets.numbers import cards_in, has_thousands, whole_number
from edge.interfaces.spreadsheets.table import MAX_BYTES, Line, Table
from edge.interfaces.spreadsheets.text import NO, NOTHING, REMARK, is_protected
from edge.interfaces.spreadsheets.workbook import SIGNATURES, read_workbook
from edge.system.errors import UnreadableError

_LONGEST_CELL = 4000
_IDENTITY = ("name", "member_id")
_ERROR = re.compile(r"#([A-Z/0_]+[!?]|N/A|#+)|Err:\d+")
_NO_LIMIT = ("never", "always", "no end", "no limit", "unlimited", "permanent", "lifetime")
_LISTS = ("groups", "cards")


class Sheet(NamedTuple):
    rows: list[Row]
    """Without the cells that have a problem."""
    problems: list[Problem]
    notes: list[str]
    headings: dict[str, str]
    """The file's own, for each of the usual ones."""


def read_sheet(file: IO[bytes], sheet: str | None = None, dates: DateOrder | None = None) -> Sheet:
    """Raises `UnreadableError` if there is nothing to make rows of."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UnreadableError(f"it is past the limit of {MAX_BYTES >> 20} MB. Save it as CSV.")
    table = read_workbook(data, sheet) if data.startswith(SIGNATURES) else read_csv(data)
    return _Reader(table, dates).sheet()


class _Reader:
    def __init__(self, table: Table, order: DateOrder | None) -> None:
        self._table = table
        self._problems: list[Problem] = []
        self._values: dict[tuple[str, str], Any] = {}
        self._dates = DateReader(table.cells("starts", "ends"), order)
        self._thousands = has_thousands(table.cells("cards"))
        self._readers: dict[str, Callable[[str, bool], Any]] = {
            "member_id": _member_id,
            "name": lambda text, is_literal: " ".join(text.split()),
            "groups": _groups,
            "cards": self._cards,
            "starts": self._date,
            "ends": self._date,
            "schedule": lambda text, is_literal: "" if _is_blank(text) else text,
            "consent": _consent,
        }

    def sheet(self) -> Sheet:
        table, rows = self._table, []
        notes = list(table.notes)
        footer = _footer(table.lines)
        for line in table.lines:
            if line.number in footer or self._is_remark(line):
                notes.append(f"Row {line.number} is left out as a remark: {line.first[:60]!r}.")
            elif line.surplus:
                cause = "the row has more cells than there are headings. Quote any with a comma."
                self._problems.append(Problem(line.number, "after the last", line.surplus, cause))
            elif row := self._row(line):
                rows.append(row)
        for order in sorted(self._dates.inferred):
            notes.append(f"Dates that could be read two ways are read {order.replace('-', ' ')}.")
        own = {HEADINGS[field]: table.headings[each[0]] for field, each in table.columns.items()}
        return Sheet(rows, self._problems, notes, own)

    def _is_remark(self, line: Line) -> bool:
        """Totals, or a note. Whoever has a name and anything else is a person."""
        name = " ".join(line.cells[n] for n in self._table.columns["name"]).strip()
        if line.filled == 1 and not name:
            return " " in line.first or bool(REMARK.match(line.first))
        if _ERROR.fullmatch(line.first) or not REMARK.match(line.first):
            return False
        is_total = line.first[0] not in "#*"
        has_no_name = not name or name[0].isdigit()
        return has_no_name or line.filled == 1 or (is_total and name == line.first)

    def _row(self, line: Line) -> Row | None:
        values: dict[str, Any] = {}
        for field, places in self._table.columns.items():
            try:
                parts = [self._cell(line, field, place) for place in places]
            except ValueError:
                continue
            if field in _LISTS:
                values[field] = tuple(dict.fromkeys(each for part in parts for each in part))
            else:
                values[field] = " ".join(parts).strip() if field == "name" else parts[0]
        # Without these, the door would take the row for someone else's.
        if any(field in self._table.columns and field not in values for field in _IDENTITY):
            return None
        return Row(line.number, **values)

    def _cell(self, line: Line, field: str, place: int) -> Any:
        cell = line.cells[place]
        try:
            if (field, cell) not in self._values:
                self._values[field, cell] = self._value(field, cell)
        except ValueError as error:
            heading = self._table.headings[place]
            self._problems.append(Problem(line.number, heading, cell, str(error)))
            raise
        return self._values[field, cell]

    def _value(self, field: str, cell: str) -> Any:
        if len(cell) > _LONGEST_CELL:
            raise ValueError(f"a cell has at most {_LONGEST_CELL:,} characters.")
        if _ERROR.fullmatch(cell):
            raise ValueError("the spreadsheet shows an error there. Correct it.")
        if cell.startswith('="') and cell.endswith('"'):  # how other programs keep zeros
            return self._readers[field](cell[2:-1], True)
        is_literal = is_protected(cell)
        return self._readers[field](cell[is_literal:].strip(), is_literal)

    def _cards(self, text: str, is_literal: bool) -> list[str]:
        return [] if _is_blank(text) else cards_in(text, thousands=self._thousands)

    def _date(self, text: str, is_literal: bool) -> str:
        return "" if _is_blank(text) or text.lower() in _NO_LIMIT else self._dates.read(text)


def _footer(lines: list[Line]) -> set[int]:
    """The rows of lone sentences under the table, where an empty row sets them apart from it."""
    start = len(lines)
    while start and lines[start - 1].filled == 1 and lines[start - 1].first.count(" ") > 3:
        start -= 1
    if not 0 < start < len(lines) or lines[start - 1].filled == 1:
        return set()
    is_apart = lines[start].number > lines[start - 1].number + 1
    return {line.number for line in lines[start:]} if is_apart else set()


def _is_blank(text: str) -> bool:
    return text.lower() in NOTHING


def _member_id(text: str, is_literal: bool) -> str | None:
    return text if is_literal else None if _is_blank(text) else whole_number(text)


def _groups(text: str, is_literal: bool) -> list[str]:
    if _is_blank(text) and not is_literal:
        return []
    return [name.strip() for name in re.split(r"[,;\r\n]", text) if name.strip()]


def _consent(text: str, is_literal: bool) -> str | None:
    """A blank erases no record of consent, and a "no" is never recorded as one."""
    if is_literal:
        return text
    return "" if text.lower() in NO else None if _is_blank(text) else text
