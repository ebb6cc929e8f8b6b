"""Writing CSV in which text stays text, and reading that text back."""

import csv
import io
import re
from collections.abc import Iterable

from edge.system.text import printable

BOM = "\ufeff"
"""Starts a file. It is how Excel knows UTF-8."""

NOTHING = frozenset(("", "-", "--", "\u2013", "\u2014", "n/a", "none", "null"))
"""What people write in a cell that they mean to be blank."""
NO = frozenset(("no", "n", "false", "0", "none", "not yet", "pending", "refused", "withdrawn"))
REMARK = re.compile(
    r"[#*]|(grand |sub ?)?totals?( ?[:(\d]|$| (members|people|rows))|(sum|count)( ?:|$)"
    r"|(notes?|source|legend|key|nb) ?:|(exported|generated|printed|(last )?updated)\b"
    r"|page \d|end of |\(?\d[\d,.]* (members|people|rows|records|entries)\b",
    re.IGNORECASE,
)
"""How a line of totals or of notes begins."""

_FORMULA_NUMBER_OR_DATE = re.compile(
    r"[=+\-@\uff1d\uff0b\uff0d\uff20\d]|[.(]\d|true$"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/. ]?\d",
    re.IGNORECASE,
)


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # Quoted throughout: some spreadsheets also split an unquoted cell at a semicolon.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def protected(text: str | None) -> str:
    """An apostrophe keeps a spreadsheet from running it or from making 007 a number, and an
    import from taking it for anything but text."""
    plain = printable(text or "")
    return "'" + plain if _needs_protection(plain) else plain


def is_protected(cell: str) -> bool:
    """If not, its apostrophe is part of it, as in 't Hart."""
    return cell.startswith("'") and _needs_protection(cell)


def _needs_protection(text: str) -> bool:
    core = text.strip().lstrip("'").lstrip().lower()
    is_word = core in NOTHING or core in NO
    return bool(core and (is_word or _FORMULA_NUMBER_OR_DATE.match(core) or REMARK.match(core)))
