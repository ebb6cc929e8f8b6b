"""Who is in a labelled folder, with each file once."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from calibration import console
from calibration.background.crowd import is_background
from calibration.photos.album import LOOSE, Album, read_album
from calibration.wording import listed
from edge.system.errors import FacelatchError


def open_collection(folder: Path, *, skip_background: bool = False) -> Album:
    """A folder per person, or else files named like Yale's `subject01.happy`."""
    album = read_album(folder)
    if not any(album.files.values()):
        for path in [path for path, reason in album.left_out.items() if reason == LOOSE]:
            del album.left_out[path]
            album.files.setdefault(path.name.partition(".")[0], []).append(path)
        if album.files:
            console.say(
                f"People are named by what precedes a file's first dot: {listed(list(album.files))}"
            )
    elif _is_one_level_too_high(album):
        raise FacelatchError(
            f"the folders in {folder} hold the same subfolders, as train/ and test/ would, so it "
            "is unclear which are the people. Put each person's pictures straight in their folder."
        )
    if skip_background:
        album.files = {name: own for name, own in album.files.items() if not is_background(name)}
    album = without(album, _copies(album))
    if not album.files:
        raise FacelatchError(f"{folder} holds no photos. Put each person's in a folder in it.")
    return album


def _is_one_level_too_high(album: Album) -> bool:
    """A few folders that share many subfolders. People with a folder a day are the reverse."""
    inner = [{path.parent.name for path in paths} for paths in album.files.values()]
    return len(inner) > 1 and len(set.intersection(*inner)) > max(len(inner), 4)


def without(album: Album, reasons: Mapping[Path, str]) -> Album:
    kept = {name: [p for p in paths if p not in reasons] for name, paths in album.files.items()}
    return Album({name: own for name, own in kept.items() if own}, {**album.left_out, **reasons})


def _copies(album: Album) -> dict[Path, str]:
    """A copy could be enrolled while its original visits."""
    first: dict[bytes, Path] = {}
    copies = {}
    for path in (path for paths in album.files.values() for path in paths):
        if (digest := _digest(path)) and first.setdefault(digest, path) != path:
            copies[path] = f"a copy of {first[digest]}"
    return copies


def _digest(path: Path) -> bytes | None:
    """None for what cannot be read. Measuring it will give the reason."""
    try:
        if not path.is_file() or not path.stat().st_size:
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return None
