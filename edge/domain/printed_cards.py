"""The single number that most cards have printed on them."""


def joined_number(card: str) -> int | None:
    """From "facility:number" in a 26-, 32- or 34-bit frame. Other cards have none."""
    facility, _, number = card.partition(":")
    number, _, bits = number.partition("/")
    if bits in ("", "26", "32", "34") and number.isdecimal() and int(number) < 1 << 16:
        return int(facility) << 16 | int(number)
    return None
