"""Dates as spreadsheets and their owners write them. One that has two readings is refused."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from enum import StrEnum

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_WITH_TIME = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<day>.+?)"
    r"(?:(?:,? |t)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?)?"
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ] ?(\d\d?)[-/. ] ?(\d\d?)\.?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", "(?P<m>[a-z]{3,})", r"(?P<y>\d{4}|\d\d)"
_NAMED_MONTH = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY}[-/. ]*(?:of )?{_MONTH}[-/., ]*{_YEAR}",
        rf"{_MONTH}[-/. ]*{_DAY}[-/., ]+{_YEAR}",
        rf"(?P<y>\d{{4}})[-/. ]*{_MONTH}[-/. ]*{_DAY}",
    )
]
_SERIAL = re.compile(r"\d{5}(\.\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001 - wall-clock time
_UNREADABLE = "cannot read it as a date. Write it like 2027-03-31, or 2027-03-31 17:30."


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class DateReader:
    """For one file. Its other dates show which way round 03/04/2040 is, if they all agree."""

    def __init__(self, cells: Iterable[str], order: DateOrder | None) -> None:
        self._given = order
        self._shown: dict[str, set[DateOrder]] = defaultdict(set)
        """For each separator."""
        self.inferred: set[DateOrder] = set()
        for cell in set(cells):
            if (parts := _parts(cell)) and (found := _YEAR_LAST.fullmatch(parts["day"])):
                self._shown[found[2]].update(_only_order(int(found[1]), int(found[3])))

    def read(self, cell: str) -> str:
        """As an owner would type it. Midnight counts as no time, because programs add it to every
        date. Raises `ValueError` with the cause."""
        if not (parts := _parts(cell)):
            raise ValueError(_UNREADABLE)
        if _SERIAL.fullmatch(parts[0]):
            moment = _SERIAL_ZERO + timedelta(seconds=round(float(parts[0]) * 86_400))
        else:
            year, month, day = self._day(parts["day"])
            try:
                moment = datetime.combine(date(year, month, day), _time(*parts.groups()[1:]))
            except ValueError:
                raise ValueError("there is no such day or time.") from None
        if not 2000 <= moment.year < 2200:
            raise ValueError(
                f"{moment.year} is not from 2000 to 2199. For no limit, leave it blank."
            )
        return moment.isoformat(" ").removesuffix(" 00:00:00")

    def _day(self, text: str) -> tuple[int, int, int]:
        if found := _YEAR_FIRST.fullmatch(text):
            year, month, day = map(int, filter(None, found.groups()))
            return year, month, day
        # 27-03-04 may as well begin with its year.
        if (found := _YEAR_LAST.fullmatch(text)) and (found[2] != "-" or len(found[4]) == 4):
            first, second = int(found[1]), int(found[3])
            if first == second or self._order(first, second, found[2]) is DateOrder.DAY_FIRST:
                return _year(found[4]), second, first
            return _year(found[4]), first, second
        for found in filter(None, (pattern.fullmatch(text) for pattern in _NAMED_MONTH)):
            for month, name in enumerate(_MONTHS, 1):
                if name.startswith(found["m"]):
                    return _year(found["y"]), month, int(found["d"])
        raise ValueError(_UNREADABLE)

    def _order(self, first: int, second: int, separator: str) -> DateOrder | None:
        if self._given or max(first, second) > 12 or min(first, second) == 0:
            return self._given or next(iter(_only_order(first, second)), None)
        # With dots the day comes first, wherever dots are the custom.
        shown = self._shown[separator] or ({DateOrder.DAY_FIRST} if separator == "." else set())
        if len(shown) != 1:
            one, other = (_MONTHS[month - 1].title() for month in (second, first))
            raise ValueError(
                f"it is ambiguous: {first} {one} or {second} {other}. Put the year first, or say "
                "which way round the file's dates are."
            )
        self.inferred |= shown
        return next(iter(shown))


def _parts(cell: str) -> re.Match[str] | None:
    return _WITH_TIME.fullmatch(" ".join(cell.lower().split())) if len(cell) < 60 else None


def _only_order(first: int, second: int) -> list[DateOrder]:
    if second <= 12 < first:
        return [DateOrder.DAY_FIRST]
    return [DateOrder.MONTH_FIRST] if first <= 12 < second else []


def _year(digits: str) -> int:
    """Two digits are read as POSIX does, so that 98 is refused and is not taken for 2098."""
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 69 else 1900)


def _time(*fields: str | None) -> time:
    hour, minute, second = (int(field or 0) for field in fields[:3])
    if half := fields[3]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if half == "pm" else 0)
    return time(hour, minute, second)
