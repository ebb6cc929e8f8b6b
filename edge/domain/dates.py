"""Dates and times as an owner types them, on the site's wall clock."""

import re
from datetime import date, datetime, timedelta, tzinfo

from edge.system.errors import FacelatchError

_ISO = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ tT]+(\d\d?):(\d\d)(?::(\d\d))?)?")
_SPAN = re.compile(r"\+ ?(\d{1,4}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)", re.IGNORECASE)
_UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_YEARS = range(2000, 2200)


def parse_local(text: str, *, is_end: bool = False) -> datetime:
    """With no time zone. As an end, a bare date includes that whole day."""
    found = _ISO.fullmatch(text.strip())
    try:
        if not found or int(found[1]) not in _YEARS:
            raise ValueError
        year, month, day, hour, minute, second = (int(field or 0) for field in found.groups())
        local = datetime(year, month, day, hour, minute, second)  # noqa: DTZ001 - wall-clock time
    except ValueError:
        raise FacelatchError(
            f"cannot read the date {text!r}. Put the year first: 2027-03-31, or '2027-03-31 17:30'."
        ) from None
    return local + timedelta(1) if is_end and not found[4] else local


def absolute(text: str, unix_time: float, zone: tzinfo | None) -> str:
    """Turns a span from now, such as "+2h", into a date and a time. Other text stays as it is."""
    if not text.strip().startswith("+"):
        return text
    if not (span := _SPAN.fullmatch(text.strip())):
        raise FacelatchError(f"cannot read the span {text!r}. Write it like +30min, +2h or +3d.")
    later = unix_time + int(span[1]) * _UNIT_SECONDS[span[2][0].lower()]
    return f"{datetime.fromtimestamp(later, zone):%Y-%m-%d %H:%M}"


def parse_instant(text: str, zone: tzinfo | None) -> float:
    """A date with its time of day, as Unix time."""
    local = parse_local(text)
    if local != parse_local(text, is_end=True):
        raise FacelatchError(f"give the time of day too, like '{local:%Y-%m-%d} 17:30'.")
    earliest, latest = instants(local, zone)
    if earliest != latest:
        raise FacelatchError(
            f"the clocks change around {local:%H:%M} that day, so it is unclear which moment is "
            "meant. Take the phone's time on the page, or try again in an hour."
        )
    return earliest


def parse_date(text: str) -> date:
    return parse_local(text).date()


def instants(local: datetime, zone: tzinfo | None) -> list[float]:
    """The earliest and the latest Unix time that this can mean. A clock change parts them."""
    return sorted(local.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1))
