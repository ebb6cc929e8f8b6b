"""What a reader's bits mean. Wiegand and OSDP carry the same card formats."""

from collections.abc import Iterable

from edge.domain.credentials import DATA_BITS, Card, card_of
from edge.hardware.reader import Key, Unreadable

_KEYS = "0123456789*#"


def decode(bits: str) -> Card | Key | Unreadable:
    """A key has 4 bits, or those after their complement."""
    size = len(bits)
    if size in DATA_BITS:
        if not _has_good_parity(bits):
            return Unreadable(f"{size} bits with bad parity")
        data = bits if DATA_BITS[size] == size else bits[-1 - DATA_BITS[size] : -1]
        return card_of(int(data, 2), size)
    if size not in (4, 8):
        return Unreadable(f"{size} bit{'s' * (size != 1)}, which is no known length")
    value = int(bits, 2)
    if value & 15 < len(_KEYS) and (size == 4 or value >> 4 == ~value & 15):
        return Key(_KEYS[value & 15])
    return Unreadable(f"{size} bits, which are no known key")


def _has_good_parity(bits: str) -> bool:
    size = len(bits)

    def is_odd(places: Iterable[int]) -> bool:
        return sum(bits[place] == "1" for place in places) % 2 == 1

    if DATA_BITS[size] == size:  # a bare UID has none
        return True
    if size == 35:  # HID Corporate 1000: two checks on two bits in every three, and one on all
        return (
            not is_odd([1, *(place for place in range(2, 34) if place % 3 != 1)])
            and is_odd([34, *(place for place in range(1, 33) if place % 3 != 0)])
            and is_odd(range(size))
        )
    # The first half is even and the second odd. Of 37 bits, the middle one counts in both.
    return not is_odd(range((size + 1) // 2)) and is_odd(range(size // 2, size))
