"""Keeping the exit button and the fire input alive when an edit has spoilt door.toml."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.config import CameraConfig, Config
from edge.control.loop import ControlLoop
from edge.errors import FacelatchError
from edge.private import write_private

_RECORD = "way-out.json"
_RECHECK_SECONDS = 1.0


def remember_way_out(config: Config, state: Path) -> None:
    """Without the ways in and their passwords: the edit may have been meant to close one."""
    kept = msgspec.structs.replace(config, camera=CameraConfig(), wiegand=None, web=None, mqtt=None)
    if kept != recall_way_out(state):
        with suppress(OSError):
            # First, or a full card would keep the wiring of an earlier door.
            (state / _RECORD).unlink(missing_ok=True)
            with write_private(state / _RECORD) as file:
                file.write(msgspec.json.encode(kept))


def recall_way_out(state: Path) -> Config | None:
    try:
        return msgspec.json.decode((state / _RECORD).read_bytes(), type=Config)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def stop_once_mended(read_settings: Callable[[], object], loop: ControlLoop) -> None:
    """systemd then starts the whole door. Stopping locks it, so that waits for any release."""

    def stop_if_locked() -> None:
        if not loop.door.latch.released:
            loop.stop()

    while True:
        time.sleep(_RECHECK_SECONDS)
        with suppress(FacelatchError):
            read_settings()
            loop.inbox.put(stop_if_locked)
