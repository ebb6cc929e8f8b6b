"""The journal as text, JSON lines and CSV."""

import csv
import io
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from edge.store.entries import Entry
from edge.system.text import printable

COLUMNS = ("id", "time", "clock_known", "event", "reason", "person", "nearest", "score", "by")
# The byte order mark is how Excel knows UTF-8.
CSV_HEADER = "\ufeff" + ",".join(COLUMNS) + "\r\n"
_STARTS_A_FORMULA = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def local_time(unix_time: float, zone: str | None) -> datetime:
    return datetime.fromtimestamp(unix_time, UTC).astimezone(ZoneInfo(zone) if zone else None)


def as_text(entries: Iterable[Entry], zone: str | None) -> str:
    lines = []
    for entry in entries:
        when = (
            f"{local_time(entry.time, zone):%Y-%m-%d %H:%M:%S}{' ' if entry.clock_known else '?'}"
        )
        notes = [
            entry.nearest and not entry.person and f"nearest {entry.nearest}",
            entry.score is not None and f"score {entry.score:.2f}",
            entry.by,
            entry.has_picture and f"picture {entry.id}",
        ]
        note = ", ".join(note for note in notes if isinstance(note, str))
        what = ": ".join(filter(None, (entry.person, entry.reason)))
        lines.append(printable(f"{when} {entry.event:8} {what}{note and f' ({note})'}") + "\n")
    return "".join(lines)


def as_json(entries: Iterable[Entry], zone: str | None) -> str:
    keys = (*COLUMNS, "has_picture", "person_id")
    return "".join(json.dumps({key: getattr(e, key) for key in keys}) + "\n" for e in entries)


def as_csv(entries: Iterable[Entry], zone: str | None) -> str:
    text = io.StringIO()
    # Quoted throughout: some spreadsheets also split an unquoted cell at a semicolon.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        (
            entry.id,
            local_time(entry.time, zone).isoformat(timespec="seconds"),
            entry.clock_known,
            *map(_cell, (entry.event, entry.reason, entry.person, entry.nearest)),
            entry.score,
            _cell(entry.by),
        )
        for entry in entries
    )
    return text.getvalue()


def _cell(text: str | None) -> str:
    """An apostrophe keeps a spreadsheet from running it, or from making 007 a number."""
    plain = printable(text or "")
    start = plain.lstrip()[:1]
    return "'" + plain if start.isdigit() or start in _STARTS_A_FORMULA else plain
