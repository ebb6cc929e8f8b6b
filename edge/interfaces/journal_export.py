"""The journal as text, JSON lines and CSV."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from edge.interfaces.spreadsheets import text
from edge.store.entries import Entry
from edge.system.text import printable

COLUMNS = ("id", "time", "clock_known", "event", "reason", "person", "nearest", "score", "by")
CSV_HEADER = text.BOM + ",".join((*COLUMNS, "utc_offset_minutes", "door")) + "\r\n"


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
        what = ": ".join(
            filter(None, (entry.door and f"at {entry.door}", entry.person, entry.reason))
        )
        lines.append(printable(f"{when} {entry.event:8} {what}{note and f' ({note})'}") + "\n")
    return "".join(lines)


def as_json(entries: Iterable[Entry], zone: str | None) -> str:
    keys = (*COLUMNS, "has_picture", "person_id", "door")
    return "".join(json.dumps({key: getattr(e, key) for key in keys}) + "\n" for e in entries)


def as_csv(entries: Iterable[Entry], zone: str | None) -> str:
    return text.as_csv(_csv_row(entry, zone) for entry in entries)


def time_cells(unix_time: float, zone: str | None) -> tuple[str, int]:
    """A spreadsheet reads a time as text if it has a zone, so the offset gets a cell of its own."""
    local = local_time(unix_time, zone)
    return f"{local:%Y-%m-%d %H:%M:%S}", (local.utcoffset() or timedelta()) // timedelta(minutes=1)


def _csv_row(entry: Entry, zone: str | None) -> tuple[object, ...]:
    when, offset = time_cells(entry.time, zone)
    words = map(text.protected, (entry.event, entry.reason, entry.person, entry.nearest))
    by, door = text.protected(entry.by), text.protected(entry.door)
    return entry.id, when, entry.clock_known, *words, entry.score, by, offset, door
