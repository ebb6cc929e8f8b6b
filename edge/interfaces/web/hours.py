"""A weekly schedule, to and from the rows of its form."""

from datetime import time
from typing import NamedTuple

from werkzeug.datastructures import MultiDict

from edge.domain.schedule import ALWAYS, Window, describe, likely_slips, parse_hours
from edge.interfaces.web.replies import UnconfirmedError, is_confirmed
from edge.system.errors import FacelatchError

DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Holidays")
_DAY = 24 * 60
_WITHOUT_ROWS = {"none": "", "groups": "", "always": "always", "never": "never"}


class Row(NamedTuple):
    days: tuple[int, ...]
    start: str
    end: str


def rows_of(schedule: str | None) -> list[Row]:
    windows = parse_hours(schedule) if schedule else ()
    rows = [Row(w.days, _clock(w.start), _clock(w.end)) for w in windows]
    return rows or [Row((0, 1, 2, 3, 4), "08:00", "18:00")]


def choice_of(schedule: str | None) -> str:
    """Which of the form's choices shows a person's or a group's own hours."""
    whole = {None: "none", "never": "never", describe(ALWAYS): "always"}
    return whole.get(schedule, "weekly")


def schedule_from(form: MultiDict[str, str]) -> str:
    """Empty for none, which only the choice itself gives: blank rows must not lift a limit."""
    if form["hours"] in _WITHOUT_ROWS:
        return _WITHOUT_ROWS[form["hours"]]
    windows = []
    for row in form.getlist("row"):
        ticked = form.getlist(f"days-{row}")
        if days := tuple(number for number, day in enumerate(DAYS) if day in ticked):
            start, end = _minutes(form[f"start-{row}"]), _minutes(form[f"end-{row}"])
            if start == end != 0:
                raise FacelatchError(
                    "the start and the end are the same. A whole day is midnight to midnight."
                )
            windows.append(Window(days, start, end if end > start else end + _DAY))
    if not windows:
        raise FacelatchError("tick at least one day.")
    return describe(tuple(windows))


def question_slips(schedule: str | None, present: str | None) -> None:
    if not is_confirmed("hours") and (question := likely_slips(schedule or "", present)):
        raise UnconfirmedError(
            f"Nothing is saved yet. {question}", "Yes, save these hours", "hours"
        )


def _minutes(text: str) -> int:
    try:
        typed = time.fromisoformat(text)
    except ValueError:
        raise FacelatchError("give those days a start and an end.") from None
    return 60 * typed.hour + typed.minute


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"
