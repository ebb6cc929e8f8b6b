"""Where measured faces are cached: a private folder for each folder of photos."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

from calibration import console

CACHE_VARIABLE = "FACELATCH_CACHE"
LABEL = "folder"
"""A file that holds the photos' path, and is written at each training."""
_IDLE_SECONDS = 30 * 24 * 3600


def open_cache(photos: Path) -> Path | None:
    cache = _cache_of(photos)
    try:
        for folder in (cache.parent, cache):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)  # fails on another user's, who could plant a face in it
        (cache / LABEL).touch(0o600)
        (cache / LABEL).write_bytes(bytes(photos.resolve()))
    except OSError as error:
        console.say(f"Nothing is cached for next time: {cache.parent}: {error.strerror}.")
        return None
    return cache


def remove_cache(photos: Path) -> None:
    shutil.rmtree(_cache_of(photos), ignore_errors=True)


def remove_abandoned_caches() -> None:
    """Those whose photos have gone, or have not been trained on for a long time."""
    with suppress(OSError):
        for label in _root().glob(f"*/{LABEL}"):
            is_idle = time.time() - label.stat().st_mtime > _IDLE_SECONDS
            if is_idle or not Path(os.fsdecode(label.read_bytes())).is_dir():
                shutil.rmtree(label.parent, ignore_errors=True)


def _cache_of(photos: Path) -> Path:
    return _root() / hashlib.sha256(bytes(photos.resolve())).hexdigest()[:32]


def _root() -> Path:
    cache = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("facelatch")
    return Path(cache, "measured-faces")
