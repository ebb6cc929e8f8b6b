"""Numbers and lists, as a person would say them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    plural = "people" if noun == "person" else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def listed(items: Sequence[str], most: int = 5) -> str:
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def one_in(rate: float) -> str:
    return f"1 in {1 / rate:,.0f}"


def percent(share: float) -> str:
    """Small shares keep two digits, so that a rare error never reads as none."""
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%"
