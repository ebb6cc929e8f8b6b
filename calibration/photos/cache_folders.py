"""Where measured faces are cached: a private folder for each folder of photos."""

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


def open_cache(photos: Path) -> Path | None:
    cache_folder = _cache_of(photos)
    try:
        cache_folder.parent.parent.mkdir(parents=True, exist_ok=True)
        for folder in (cache_folder.parent, cache_folder):
            folder.mkdir(0o700, exist_ok=True)
            folder.chmod(0o700)  # fails on another user's, who could plant a face in it
        (cache_folder / _LABEL).touch(0o600)
        (cache_folder / _LABEL).write_bytes(os.fsencode(photos.resolve()))
    except OSError as error:
        console.say(f"Nothing is cached for next time: {cache_folder.parent}: {error.strerror}.")
        return None
    return cache_folder


def clear_cache(cache_folder: Path, keeping: Container[str]) -> None:
    with suppress(OSError):
        for entry in cache_folder.iterdir():
            if entry.name not in keeping and entry.name != _LABEL:
                with suppress(OSError):
                    entry.unlink()


def remove_cache(photos: Path) -> None:
    shutil.rmtree(_cache_of(photos), ignore_errors=True)


def remove_abandoned_caches() -> None:
    """Those whose folder has gone, or has not been trained on for a long time."""
    with suppress(OSError):
        for cache_folder in _root().glob("[0-9a-f]" * _NAME_LENGTH):
            if _is_abandoned(cache_folder):
                shutil.rmtree(cache_folder, ignore_errors=True)


def _is_abandoned(cache_folder: Path) -> bool:
    try:
        is_idle = time.time() - (cache_folder / _LABEL).stat().st_mtime > _IDLE_SECONDS
        return is_idle or not Path(os.fsdecode((cache_folder / _LABEL).read_bytes())).is_dir()
    except (OSError, ValueError):
        return True


def _cache_of(photos: Path) -> Path:
    return _root() / hashlib.sha256(os.fsencode(photos.resolve())).hexdigest()[:_NAME_LENGTH]


def _root() -> Path:
    cache = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("facelatch")
    return Path(cache, "measured-faces")
