"""The single number that most cards have printed on them."""


def joined_number(card: str) -> int | None:
    """From "facility:number" in a 26- or 34-bit frame. Other kinds of card have none."""
    facility, _, number = card.removesuffix("/26").removesuffix("/34").partition(":")
    if facility.isdecimal() and number.isdecimal() and int(number) < 1 << 16:
        return int(facility) << 16 | int(number)
    return None
