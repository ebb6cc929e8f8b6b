"""The client's half of an import and of an export."""

from collections.abc import Container
from contextlib import suppress
from typing import IO

import msgspec
from msgspec.structs import replace

from edge.domain.imports.rows import Problem
from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.interfaces.spreadsheets.dates import DateOrder
from edge.interfaces.spreadsheets.export import people_as_csv
from edge.interfaces.spreadsheets.reading import Sheet, read_sheet
from edge.service.messages.spreadsheets import (
    ExportedRow,
    ExportPeople,
    ImportAnswer,
    Imported,
    ImportPeople,
)
from edge.system.errors import FacelatchError, UnreadableError

MOST_PROBLEMS = 50


class BadCellsError(FacelatchError):
    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems[:MOST_PROBLEMS]
        self.more = len(problems) - len(self.problems)

    def __str__(self) -> str:
        lines = [*map(str, self.problems), *([f"and {self.more:,} more."] if self.more else ())]
        return "\n  ".join(["nothing was changed. Correct these, and try again:", *lines])


def export_people(door: Client, only: Container[str] | None = None) -> bytes:
    """As CSV. `only` holds ids."""
    found = door.ask(ExportPeople(), list[ExportedRow])
    return people_as_csv(each.row for each in found if only is None or each.person_id in only)


def open_sheet(file: IO[bytes], name: str, sheet: str | None, dates: DateOrder | None) -> Sheet:
    try:
        return read_sheet(file, sheet, dates)
    except UnreadableError as error:
        raise FacelatchError(f"cannot import {name}: {error}") from error


def import_people(door: Client, sheet: Sheet, request: ImportPeople) -> Imported:
    """Even a sheet with problems goes to the door, as a preview, so that all are named at once."""
    request = replace(request, preview=request.preview or bool(sheet.problems))
    with (
        suppress(BrokenPipeError),  # the door has refused, and its answer says why
        piped(door, request, ImportAnswer, outgoing=True) as (pipe, future),
    ):
        pipe.write(msgspec.json.Encoder().encode_lines(sheet.rows) + b"\n")
    answer: ImportAnswer = future.result()
    if sheet.problems or answer.imported is None:
        found = (replace(p, column=sheet.headings.get(p.column, p.column)) for p in answer.problems)
        raise BadCellsError(sorted([*sheet.problems, *found], key=lambda problem: problem.row))
    return replace(answer.imported, notes=[*sheet.notes, *answer.imported.notes])
