"""People as a CSV file that imports back unchanged."""

import re
from collections.abc import Iterable

from edge.domain.imports.rows import HEADINGS, Row
from edge.interfaces.spreadsheets.text import BOM, as_csv, protected

_SURVIVES_AS_A_NUMBER = re.compile(r"[1-9][0-9]{0,10}")  # a longer one is shown as 1.2E+11


def people_as_csv(rows: Iterable[Row]) -> bytes:
    lines = ([_cell(field, row.text(field)) for field in HEADINGS] for row in rows)
    return (BOM + as_csv([HEADINGS.values(), *lines])).encode()


def _cell(field: str, text: str) -> str:
    is_number = field == "member_id" and _SURVIVES_AS_A_NUMBER.fullmatch(text)
    return text if is_number or field in ("starts", "ends") else protected(text)
