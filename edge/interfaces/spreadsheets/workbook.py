"""Reading XLSX and ODS, in a child process: a tiny file can ask for any amount of memory."""

import io
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING, Any

import msgspec

from edge.interfaces.spreadsheets.headings import SEARCHED_ROWS, Header, find_header
from edge.interfaces.spreadsheets.table import NO_HEADER, Table, table_of
from edge.system import processes
from edge.system.errors import FacelatchError, UnreadableError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

SIGNATURES = (b"PK", b"\xd0\xcf\x11\xe0")  # a zip, and the container of XLS and of encrypted XLSX
MAX_UNPACKED_BYTES = 200 << 20
_MEMORY_BYTES = 512 << 20
_SECONDS = 60
_SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')  # calamine gives only XLSX's merges
_UNUSABLE = (
    "it is no workbook, is damaged, or spans too large an area. Copy the people to a new workbook, "
    "or save it as CSV."
)


class _Job(msgspec.Struct):
    data: bytes
    sheet: str | None


def read_workbook(data: bytes, sheet: str | None) -> Table:
    try:
        return processes.call(__name__, _Job(data, sheet), Table, _SECONDS)
    except UnreadableError:
        raise
    except FacelatchError as error:  # the child ran out of memory or of time
        raise UnreadableError(_UNUSABLE) from error


def _read(job: _Job) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        ods = _ods_content(job.data) if job.data.startswith(b"PK") else b""
        book = CalamineWorkbook.from_filelike(io.BytesIO(job.data))
        sheet, header = _choose(book, job.sheet, merges=not ods)
        table = table_of(header, _rows(sheet, header, merges=not ods), is_csv=False)
    except PasswordError:
        raise UnreadableError("it has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile):
        raise UnreadableError(_UNUSABLE) from None
    if len(book.sheet_names) > 1:
        table.notes.insert(0, f"Only the sheet {sheet.name!r} is imported.")
    if _SPANS_ROWS.search(ods):
        table.notes.append(
            "A cell that is merged over several rows counts only for the first, and is blank for "
            "the rest. To have it count for each, save the file as XLSX."
        )
    return table


def _ods_content(data: bytes) -> bytes:
    """Empty for XLSX. Either is refused if it is too large."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise UnreadableError(
            f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV."
        )
    return archive.read("content.xml") if "content.xml" in archive.namelist() else b""


def _choose(
    book: "CalamineWorkbook", wanted: str | None, *, merges: bool
) -> tuple["CalamineSheet", Header]:
    """Two lists are never merged or chosen between: one may be of those who have left."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if wanted:
        names = [each.name for each in sheets if each.name.casefold() == wanted.strip().casefold()]
        if not names:
            raise UnreadableError(f"it has no sheet {wanted!r}, only {_listed(book.sheet_names)}.")
    found = []
    for sheet in (book.get_sheet_by_name(name, load_merged_cells=merges) for name in names):
        top = sheet.to_python(False, SEARCHED_ROWS, preserve_errors=True)
        if header := find_header([list(map(_text, row)) for row in top]):
            found.append((sheet, header))
    # A cover sheet may well have a cell that says "Name".
    found = [(sheet, header) for sheet, header in found if len(header.found) > 1] or found
    if not found:
        raise UnreadableError(NO_HEADER)
    if len(found) > 1:
        listed = _listed([sheet.name for sheet, _ in found])
        raise UnreadableError(f"several sheets list people: {listed}. Say which sheet to import.")
    return found[0]


def _rows(sheet: "CalamineSheet", header: Header, *, merges: bool) -> Iterator[list[str]]:
    rows: Sequence[list[Any]] = sheet.to_python(False, preserve_errors=True)
    if merges:
        # A cell that spans several rows holds for each, but is stored only in the first.
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            if header.place < top < len(rows) and column < len(rows[top]):
                for row in rows[top + 1 : bottom + 1]:
                    row[column] = rows[top][column]
    return (list(map(_text, row)) for row in rows)


def _text(cell: object) -> str:
    """As a CSV file would have it, with dates year first."""
    match cell:
        case str():
            return cell
        case bool():
            return str(cell).upper()
        case float():  # past 15 digits a spreadsheet has lost some, which the exponent shows
            return f"{cell:.15g}"
        case datetime():
            return (cell + timedelta(milliseconds=500)).isoformat(" ", "seconds")
        case time():
            return _text(datetime.combine(datetime.min, cell) - datetime.min)  # noqa: DTZ901
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(getattr(cell, "value", cell))  # an error has a value, such as #N/A


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:10]))


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    processes.serve_one(_Job, _read)
