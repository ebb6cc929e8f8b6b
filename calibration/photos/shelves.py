"""Where measured faces are cached: a private shelf for each folder of photos."""

import hashlib
import os
import shutil
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import platformdirs

from calibration import console

CACHE_VARIABLE = "FACELATCH_CACHE"

_LABEL = "folder"
_NAME_LENGTH = 32
_IDLE_SECONDS = 30 * 24 * 3600


def open_shelf(photos: Path) -> Path | None:
    shelf = _shelf_of(photos)
    try:
        shelf.parent.parent.mkdir(parents=True, exist_ok=True)
        for folder in (shelf.parent, shelf):
            folder.mkdir(0o700, exist_ok=True)
            folder.chmod(0o700)  # fails on another user's, who could plant a face in it
        (shelf / _LABEL).touch(0o600)
        (shelf / _LABEL).write_bytes(os.fsencode(photos.resolve()))
    except OSError as error:
        console.say(f"Nothing is cached for next time: {shelf.parent}: {error.strerror}.")
        return None
    return shelf


def clear_shelf(shelf: Path, keeping: Container[str]) -> None:
    with suppress(OSError):
        for entry in shelf.iterdir():
            if entry.name not in keeping and entry.name != _LABEL:
                with suppress(OSError):
                    entry.unlink()


def remove_shelf(photos: Path) -> None:
    shutil.rmtree(_shelf_of(photos), ignore_errors=True)


def remove_abandoned_shelves() -> None:
    """Those whose folder has gone, or has not been trained on for a long time."""
    with suppress(OSError):
        for shelf in _root().glob("[0-9a-f]" * _NAME_LENGTH):
            if _is_abandoned(shelf):
                shutil.rmtree(shelf, ignore_errors=True)


def _is_abandoned(shelf: Path) -> bool:
    try:
        is_idle = time.time() - (shelf / _LABEL).stat().st_mtime > _IDLE_SECONDS
        return is_idle or not Path(os.fsdecode((shelf / _LABEL).read_bytes())).is_dir()
    except (OSError, ValueError):
        return True


def _shelf_of(photos: Path) -> Path:
    return _root() / hashlib.sha256(os.fsencode(photos.resolve())).hexdigest()[:_NAME_LENGTH]


def _root() -> Path:
    cache = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("facelatch")
    return Path(cache, "measured-faces")
