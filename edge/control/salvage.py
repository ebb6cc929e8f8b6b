"""The wiring of the way out, from a door.toml with a mistake in it and the last good one.

What the file validly states wins, since old wiring could hold a rewired door open. Where it states
nothing valid, the last good wiring stands.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import msgspec

from edge.system.settings.config import Config, parse_toml

Tables = dict[str, Any]

WAY_OUT_TABLES = ("relay", "lock", "exit_button", "fire", "site")
_FLAW = "not TOML"  # as a key, it makes its table invalid


def salvage(text: str, last: Tables) -> Tables:
    """Valid together. Empty if neither source gives the relay's pin and polarity."""
    try:
        tables, is_toml = parse_toml(text), True
    except ValueError:
        tables, is_toml = _parse_by_line(text), False
    valid = {name: table for name, table in tables.items() if _is_valid_alone(name, table)}
    relay = _stated_relay(tables, valid, last)
    # A pin in an invalid table may be that of a part whose heading is misspelt or missing.
    strays = [table for name, table in tables.items() if name not in valid]
    is_complete = is_toml and relay and not any("pin" in t for t in strays if isinstance(t, dict))
    stated = valid | {"relay": relay}

    def candidates(name: str) -> Iterator[Tables]:
        new, old = stated.get(name), last.get(name)
        others = {pin for other in valid if other != name for pin in _pins(stated[other])}
        if new is not None and (_pins(new) == _pins(old) or not _pins(new) & others):
            yield new
        is_removed = is_complete and name not in tables
        is_reassigned = name != "relay" and new is None and _pins(old) & others
        if old is not None and not (is_removed or is_reassigned):
            yield old

    if (wiring := next(candidates("relay"), None)) is None:
        return {}
    # Tables that are valid alone may clash. Keep as many as possible, and the newer for choice.
    parts = WAY_OUT_TABLES[1:]
    choices = (
        {"relay": wiring} | {n: t for n, t in zip(parts, choice, strict=True) if t is not None}
        for choice in product(*([*candidates(name), None] for name in parts))
    )
    return max(filter(_is_valid, choices), key=len)


def _stated_relay(tables: Tables, valid: Tables, last: Tables) -> Tables | None:
    """Its pin and polarity have no defaults, so they count whatever else its table holds."""
    table = tables.get("relay")
    if not (isinstance(table, dict) and {"pin", "active_high"} <= table.keys()):
        return None
    if "relay" in valid:
        return table
    relay = (last.get("relay") or {}) | {key: table[key] for key in ("pin", "active_high")}
    return relay if _is_valid({"relay": relay}) else None


def _parse_by_line(text: str) -> Tables:
    """A line that is no TOML, or that repeats a key, spoils only the table that it is in."""
    tables: Tables = {}
    table = tables
    for line in text.split("\n"):
        try:
            entries = parse_toml(line)
        except ValueError:
            entries = {_FLAW: True}
        if line.lstrip().startswith("["):
            [name] = entries
            table = {}
            _merge(tables, {name: table})
        else:
            _merge(table, entries)
    return tables


def _merge(table: Tables, entries: Tables) -> None:
    for key, value in entries.items():
        if key not in table:
            table[key] = value
        elif value and isinstance(value, dict) and isinstance(table[key], dict):  # dotted keys
            _merge(table[key], value)
        else:
            table[key] = _FLAW


def _pins(table: Tables | None) -> set[int]:
    return {table[key] for key in ("pin", "d0", "d1") if table and key in table}


def _is_valid_alone(name: str, table: object) -> bool:
    # Any lock that may stay released will do here: `fire` is tried with the real one later.
    return _is_valid({"lock": {"continuous_duty": True}, name: table})


def _is_valid(tables: Tables) -> bool:
    try:
        msgspec.convert(tables, Config)
    except msgspec.ValidationError:
        return False
    return True
