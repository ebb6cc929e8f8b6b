"""Names and paths come from users, and must stay text on a terminal."""

import unicodedata


def printable(text: str) -> str:
    """Spell out control characters and line breaks. Joiners stay: Persian and Hindi need them."""
    if text.isprintable():
        return text
    return "".join(
        ascii(letter)[1:-1] if unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") else letter
        for letter in text
    )
