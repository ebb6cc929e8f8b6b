"""The value that another device's message carries."""

import re

import msgspec


def value_in(payload: bytes, key: str) -> str | None:
    """That of `key` in a JSON object, as text, or with no key the whole payload."""
    if not key:
        return payload.decode(errors="replace").strip()
    try:
        value = msgspec.json.decode(payload, type=dict[str, object])[key]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, KeyError):
        return None
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def quoted(value: str) -> str:
    """Only a word or two: a lock's whole report can hold its users' PINs."""
    return repr(value) if re.fullmatch(r"[\w .-]{0,24}", value) else "something else"
