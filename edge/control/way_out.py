"""Keeping the exit button and the fire input alive when door.toml cannot be used."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.control.loop import ControlLoop
from edge.control.salvage import WAY_OUT_TABLES, Tables, salvage
from edge.domain.door.alarms import Trouble
from edge.service.link import Link
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.private import write_private
from edge.system.settings.config import KEEP_EVERYTHING, Config, ConfigError, read_config_bytes

_RECORD = "way-out.json"
_RECHECK_SECONDS = 1.0


class _WayOut(msgspec.Struct, frozen=True):
    config: Config


def remember_way_out(config: Config, places: Places) -> None:
    """In the runtime directory too, which a full disk does not affect."""
    record = _WayOut(Config(**{table: getattr(config, table) for table in WAY_OUT_TABLES}))
    for path in {places.runtime / _RECORD, places.state / _RECORD}:
        if config.smart_lock:  # it opens by hand, and an old relay's pin may have another use now
            with suppress(OSError):
                path.unlink()
        elif _recall(path) != _tables_of(record.config):
            try:
                with write_private(path) as file:
                    file.write(msgspec.json.encode(record))
            except OSError:
                with suppress(OSError):
                    path.unlink()  # it is of an older wiring


def recall_way_out(places: Places) -> Config | None:
    """No way in and no limit is kept: the edit may be meant to close the one or raise the other.

    None if nothing says how the relay is wired.
    """
    last = _recall(places.runtime / _RECORD) or _recall(places.state / _RECORD)
    try:
        text = read_config_bytes(places.config).decode("utf-8-sig", errors="replace")
    except ConfigError:
        text = ""
    tables = salvage(text, last)
    if not tables:
        return None
    return msgspec.structs.replace(msgspec.convert(tables, Config), journal=KEEP_EVERYTHING)


def _recall(path: Path) -> Tables:
    try:
        return _tables_of(msgspec.json.decode(path.read_bytes(), type=_WayOut).config)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return {}


def _tables_of(config: Config) -> Tables:
    return {table: msgspec.to_builtins(getattr(config, table)) for table in WAY_OUT_TABLES}


def await_mending(read_settings: Callable[[], object], loop: ControlLoop, link: Link) -> None:
    """Then stop, and systemd starts the whole door. Stopping locks it, so a release goes first."""

    def stop_if_locked() -> None:
        if not loop.door.latch.released:
            loop.stop()

    while True:
        try:
            read_settings()
            cause = "the settings are right again, and apply as soon as the door locks."
            loop.inbox.put(stop_if_locked)
        except FacelatchError as error:
            cause = str(error)
        link.alarm(Trouble.SETTINGS, f"no face, card or PIN opens the door: {cause}")
        time.sleep(_RECHECK_SECONDS)
