"""Keeping the exit button and the fire input alive when an edit has spoilt door.toml."""

import hashlib
import re
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from edge.commands.link import Link
from edge.config import KEEP_EVERYTHING, Config
from edge.control.loop import ControlLoop
from edge.door.alarms import Trouble
from edge.errors import FacelatchError
from edge.places import Places
from edge.private import write_private

_RECORD = "way-out.json"
_TABLES = ("relay", "lock", "exit_button", "fire")
_RECHECK_SECONDS = 1.0


class _WayOut(msgspec.Struct, frozen=True):
    config: Config
    wiring_digest: str


def remember_way_out(config: Config, places: Places) -> None:
    """No way in and no limit is kept: the edit may be meant to close the one or raise the other."""
    tables = {table: getattr(config, table) for table in _TABLES}
    kept = Config(**tables, site=config.site, journal=KEEP_EVERYTHING)
    if kept != recall_way_out(places):
        with suppress(OSError), write_private(places.state / _RECORD) as file:
            file.write(msgspec.json.encode(_WayOut(kept, _wiring_digest(places))))


def recall_way_out(places: Places) -> Config | None:
    """None if the edit has touched that wiring: on a rewired door, the old could hold it open."""
    try:
        last = msgspec.json.decode((places.state / _RECORD).read_bytes(), type=_WayOut)
        return last.config if last.wiring_digest == _wiring_digest(places) else None
    except (OSError, ValueError, msgspec.DecodeError):
        return None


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
        except (FacelatchError, OSError) as error:
            cause = str(error)
        link.alarm(Trouble.SETTINGS, f"no face, card or PIN opens the door: {cause}")
        time.sleep(_RECHECK_SECONDS)


def _wiring_digest(places: Places) -> str:
    """Line by line, since the file may be no TOML."""
    digest, table = hashlib.sha256(), ""
    for typed in places.config.read_text("utf-8-sig", errors="replace").splitlines():
        line = re.sub(r"#.*|[\s'\"]", "", typed)
        table = line.lstrip("[") if line.startswith("[") else table
        if re.split(r"\W", table or line)[0] in _TABLES and not line.startswith("pulse"):
            digest.update(line.encode())
    return digest.hexdigest()
