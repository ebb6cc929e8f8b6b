"""Weekly schedules, such as "mon-fri 08:00-18:00; sat 22:00-02:00", on the site's wall clock."""

import re
import unicodedata
from collections.abc import Container
from datetime import date, datetime, timedelta
from functools import lru_cache

import msgspec

from edge.system.errors import FacelatchError

HOLIDAY = 7
"""A holiday counts as an eighth day of the week, in place of the one that it falls on."""

_DAY = 24 * 60
_LONGEST = 1000
_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "holidays")
_GROUPS = {"daily": range(8), "weekdays": range(5), "weekend": (5, 6), "weekends": (5, 6)}
_TIME = r"(\d{1,2})(?:[:.](\d\d))?(?: ?([ap]m))?"
_PART = re.compile(rf"{_TIME}-{_TIME}|(?P<first>[a-z]+)(?:-(?P<last>[a-z]+))?|(?P<other>[^ ,;:])")


class Window(msgspec.Struct, frozen=True, array_like=True, gc=False):
    days: tuple[int, ...]
    """On which it starts. Monday is 0."""
    start: int
    end: int
    """Minutes after the midnight that began that day; past 1440 for a night shift."""

    @property
    def is_day_and_night(self) -> bool:
        """Such as 9:00 to 5:00, which is more often a slip than meant."""
        return self.start < 13 * 60 and self.end > _DAY

    @property
    def may_be_a_slip(self) -> bool:
        """Over twelve hours, and into the night: with AM for PM, it would be a usual day."""
        into_the_night = self.end >= _DAY or self.start < 4 * 60
        return into_the_night and 12 * 60 < self.end - self.start < _DAY

    def __str__(self) -> str:
        runs: list[list[int]] = []
        for day in self.days:
            if runs and runs[-1][-1] == day - 1 and day != HOLIDAY:
                runs[-1][1:] = [day]
            else:
                runs.append([day])
        days = ",".join("-".join(_NAMES[day][:3] for day in run) for run in runs)
        end = self.end - _DAY if self.end > _DAY else self.end
        spelled = _with_half if self.is_day_and_night else _in_24_hours
        hours = f"{spelled(self.start)}-{spelled(end)}"
        return f"{'daily' if len(self.days) == len(_NAMES) else days} {hours}"


Schedule = tuple[Window, ...]

ALWAYS: Schedule = (Window(tuple(range(len(_NAMES))), 0, _DAY),)
NEVER: Schedule = ()


def covers(schedule: Schedule, local: datetime, holidays: Container[date]) -> bool:
    for days_ago in (0, 1):
        began = local.date() - timedelta(days_ago)
        day = HOLIDAY if began in holidays else began.weekday()
        minute = days_ago * _DAY + local.hour * 60 + local.minute
        if any(day in window.days and window.start <= minute < window.end for window in schedule):
            return True
    return False


def end_of_hours(schedule: Schedule, local: datetime, holidays: Container[date]) -> float:
    """As Unix time, and at most a week away."""
    end = local.timestamp()
    for _ in range(7 * _DAY):
        if not covers(schedule, datetime.fromtimestamp(end, local.tzinfo), holidays):
            break
        end += 60 - end % 60
    return end


def is_within(inner: Schedule, outer: Schedule) -> bool:
    """Whether `outer` covers all that `inner` does, whichever days are holidays."""
    return not _minutes_covered(inner) & ~_minutes_covered(outer)


@lru_cache
def _minutes_covered(schedule: Schedule) -> int:
    """One bit for each minute of each day on which hours start, and of the day after it."""
    bits = 0
    for window in schedule:
        for day in window.days:
            bits |= ((1 << window.end) - (1 << window.start)) << (2 * _DAY * day)
    return bits


@lru_cache  # thousands of people share a few schedules
def describe(schedule: Schedule) -> str:
    return "; ".join(map(str, schedule)) or "never"


@lru_cache
def parse_hours(text: str) -> Schedule:
    """A person's or a group's: a schedule, "always" or "never"."""
    words = {"always": ALWAYS, "never": NEVER}
    return words[word] if (word := text.strip().lower()) in words else parse_schedule(text)


def likely_slips(schedule: str, present: str | None) -> str | None:
    """What to ask the owner about. Hours that are in force already are not asked about again."""
    known = {(window.start, window.end) for window in parse_hours(present)} if present else ()
    doubts = {
        f"{_with_half(window.start)} to {_with_half(window.end)} is "
        f"{round((window.end - window.start) / 60, 1):g} hours, some of them at night.": None
        for window in (parse_hours(schedule) if schedule else ())
        if window.may_be_a_slip and (window.start, window.end) not in known
    }
    return " ".join([*doubts, "Are AM and PM right?"]) if doubts else None


def parse_schedule(text: str) -> Schedule:
    """Each run of days takes the hours that follow it."""
    if len(text) > _LONGEST:
        raise FacelatchError(f"a schedule may have at most {_LONGEST:,} characters.")
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    windows: list[Window] = []
    days: set[int] = set()
    timed = False
    try:
        for part in _PART.finditer(re.sub(r" ?[-\u2010-\u2015\u2212] ?| to ", "-", plain)):
            if part["other"]:
                raise ValueError("hours need a start and an end")
            if part["first"]:
                days = (set() if timed else days) | _days(part["first"], part["last"])
            elif days:
                windows.append(Window(tuple(sorted(days)), *_hours(part.groups()[:6])))
            else:
                raise ValueError("the days must come before their hours")
            timed = not part["first"]
        if not timed:
            raise ValueError("it must end with hours")
    except ValueError as error:
        raise FacelatchError(
            f"cannot read the schedule {text!r}: {error}. Write it like "
            "'mon-fri 08:00-18:00; sat 22:00-02:00'."
        ) from None
    return tuple(windows)


def _in_24_hours(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _with_half(minutes: int) -> str:
    return (
        f"{minutes // 60 % 12 or 12}:{minutes % 60:02}{'am' if minutes % _DAY < 12 * 60 else 'pm'}"
    )


def _days(first: str, last: str | None) -> set[int]:
    if last is None:
        return set(_GROUPS.get(first) or [_day(first)])
    start, end = _day(first), _day(last)
    if HOLIDAY in (start, end):
        raise ValueError("holidays cannot be part of a range")
    return {(start + count) % 7 for count in range((end - start) % 7 + 1)}


def _day(word: str) -> int:
    for number, name in enumerate(_NAMES):
        if len(word) > 1 and name.startswith(word):
            return number
    raise ValueError(f"{word!r} is not a day")


def _hours(fields: tuple[str | None, ...]) -> tuple[int, int]:
    start, end = _minutes(*fields[:3]), _minutes(*fields[3:])
    if start in (end, _DAY):
        raise ValueError("a whole day is 00:00-24:00")
    # Taken at their word, "9-5" and "1-5" would admit someone at night.
    small_hours = 60 <= start < 7 * 60 and len(fields[0] or "") == 1 and end < 13 * 60
    padded = (fields[3] or "").startswith("0")
    overnight_from_morning = 0 < end < start < 13 * 60 and not (padded or fields[5])
    if (
        overnight_from_morning
        or (small_hours and not fields[2])
        or bool(fields[2]) != bool(fields[5])
    ):
        raise ValueError("it could mean morning or evening, so use two-digit hours up to 24")
    return start, end if end > start else end + _DAY


def _minutes(hour: str | None = None, minute: str | None = None, half: str | None = None) -> int:
    hours, minutes = int(hour or 0), int(minute or 0)
    if minutes > 59 or hours * 60 + minutes > _DAY or (half and not 1 <= hours <= 12):
        raise ValueError(f"{hours}:{minutes:02}{half or ''} is not a time")
    if half:
        hours = hours % 12 + (12 if half == "pm" else 0)
    return hours * 60 + minutes
