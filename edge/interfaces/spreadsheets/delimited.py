"""Reading CSV, whatever separates its cells."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from edge.interfaces.spreadsheets.headings import SEARCHED_ROWS, find_header
from edge.interfaces.spreadsheets.table import NO_HEADER, Table, table_of
from edge.system.errors import UnreadableError

# A tab first: in a file of one column, "Lee, Ann" is one name.
_SEPARATORS = "\t,;|"
_SEARCHED_CHARACTERS = 100_000


def read_csv(data: bytes) -> Table:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UnreadableError(
            "it is neither a workbook nor UTF-8 text. Save it as XLSX, as ODS or as 'CSV UTF-8'."
        ) from None
    # The separator is the one that gives the best headings, so a "sep=" line is only a title.
    top = text[:_SEARCHED_CHARACTERS]
    headers = [
        (header, separator)
        for separator in _SEPARATORS
        if (header := find_header(list(islice(_rows(top, separator, False), SEARCHED_ROWS))))
    ]
    if not headers:
        raise UnreadableError(NO_HEADER)
    header, separator = max(headers, key=lambda each: (len(each[0].found), len(each[0].cells)))
    # Strictly, or one stray quotation mark would make the rest of the file a single cell.
    return table_of(header, _rows(text, separator, True), is_csv=True)


def _rows(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines, count = io.StringIO(text, newline=""), 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
            count += 1
            yield row
    except csv.Error as error:
        raise UnreadableError(
            f"row {count + 1} has a stray quotation mark or a huge cell ({error}). Correct it."
        ) from None
