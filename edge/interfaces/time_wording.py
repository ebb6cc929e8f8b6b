"""Hours and dates, as an owner reads them."""

from datetime import datetime, time, timedelta

from edge.domain.schedule import ALWAYS, describe

_WHOLE = {"always": "Any time", describe(ALWAYS): "Any time", "never": "No hours"}


def hours_in_words(schedule: str | None) -> str:
    """`schedule` is as `describe` writes it. None means any time."""
    if schedule is None or schedule in _WHOLE:
        return _WHOLE[schedule or "always"]
    words = (
        ", ".join("Holidays" if days == "hol" else days.title() for days in word.split(","))
        if word[:1].isalpha()
        else word
        for word in schedule.split()
    )
    return " ".join(words).replace("-", "\N{EN DASH}")


def end_in_words(typed: str) -> str:
    """An end at midnight is given as the last whole day."""
    end = datetime.fromisoformat(typed)
    if end.time() == time.min:
        return date_in_words(f"{end - timedelta(1):%Y-%m-%d}")
    return date_in_words(typed)


def date_in_words(typed: str) -> str:
    """The journal keeps a date as it was typed, which need not be ISO 8601."""
    try:
        when = datetime.fromisoformat(typed)
    except ValueError:
        return typed
    return f"{when.day} {when:%b %Y}" + (f", {when:%H:%M}" if ":" in typed else "")
