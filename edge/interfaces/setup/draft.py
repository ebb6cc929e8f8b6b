"""door.toml while it is being edited, with the owner's comments and other tables intact."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from edge.system.settings.config import Config, ConfigError, read_config

_HEADING = "# Written by `facelatch setup`, which keeps your edits. See `facelatch manual door`.\n"


class Draft:
    def __init__(self, path: Path) -> None:
        exists = path.exists()
        self.original = read_config(path) if exists else Config()
        self._document = tomlkit.parse(path.read_text("utf-8-sig") if exists else _HEADING)

    @property
    def config(self) -> Config:
        return _validated(self._document.unwrap())

    @property
    def text(self) -> str:
        text = tomlkit.dumps(self._document)
        _validated(tomlkit.parse(text).unwrap())
        return text

    def table(self, name: str) -> dict[str, Any]:
        """Only what the file says, without defaults."""
        return dict(self._document.unwrap().get(name, {}))

    def check(self, name: str, values: dict[str, Any], ignoring: Collection[str] = ()) -> Config:
        """The settings as they would be with these values, and without some tables."""
        tables = {k: v for k, v in self._document.unwrap().items() if k not in ignoring}
        return _validated(tables | {name: self.table(name) | values})

    def set(self, name: str, values: dict[str, Any]) -> None:
        """None removes a key."""
        for key, value in values.items():
            if value == self.table(name).get(key):
                continue
            table = self._document.setdefault(name, tomlkit.table())
            if value is None:
                del table[key]
            else:
                table[key] = value

    def remove(self, name: str) -> None:
        """Piece by piece: tomlkit counts the comments above the next table as this one's."""
        self.set(name, dict.fromkeys(self.table(name)))
        text = re.sub(rf"(?m)^\[{name}\].*\n?", "", tomlkit.dumps(self._document))
        self._document = tomlkit.parse(text)
        self._document.pop(name, None)


def _validated(tables: dict[str, Any]) -> Config:
    try:
        return msgspec.convert(tables, Config)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`").replace(" | null", "")
        if bound := re.fullmatch(r"Expected `int` [<>]= \d+ - at (`.*`)", cause):
            cause = f"{bound[1]} must be a GPIO (BCM) number from 2 to 27"
        raise ConfigError(f"{cause.partition(' - at ')[0]}.") from error
