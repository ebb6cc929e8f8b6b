"""A weekly schedule, to and from the rows of its form."""

from typing import NamedTuple

from werkzeug.datastructures import MultiDict

from edge.access.schedule import describe, parse_schedule
from edge.errors import FacelatchError

DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Holidays")


class Row(NamedTuple):
    days: tuple[int, ...]
    start: str
    end: str


def rows_of(schedule: str | None) -> list[Row]:
    if not schedule:
        return [Row((0, 1, 2, 3, 4), "08:00", "18:00")]
    return [Row(w.days, _clock(w.start), _clock(w.end)) for w in parse_schedule(schedule)]


def schedule_from(form: MultiDict[str, str]) -> str:
    """Empty for none, which only the choice itself gives: blank rows must not lift a limit."""
    if form["hours"] == "none":
        return ""
    windows = []
    for row in form.getlist("row"):
        if days := form.getlist(f"days-{row}"):
            start, end = form[f"start-{row}"], form[f"end-{row}"]
            if not (start and end):
                raise FacelatchError("give those days a start and an end.")
            if "00:00" < end < start < "13:00":
                raise FacelatchError(
                    f"{start} to {end} would run through the night. Check AM and PM. If you mean "
                    "it, give two sets of hours that meet at midnight."
                )
            windows.append(f"{','.join(days)} {start}-{'24:00' if end == '00:00' else end}")
    if not windows:
        raise FacelatchError("tick at least one day.")
    return describe(parse_schedule("; ".join(windows)))


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"
