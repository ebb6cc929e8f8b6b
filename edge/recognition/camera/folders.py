"""Finding the files in a folder of photos."""

import os
from collections.abc import Iterator
from pathlib import Path

from edge.system.errors import FacelatchError

_SYSTEM_LITTER = {
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "__macosx",
    "@eadir",
    "icon\r",
    "$recycle.bin",
    "system volume information",
    "lost+found",
}


def is_litter(path: Path) -> bool:
    """Hidden files, and what file managers leave beside photos."""
    return path.name.startswith(".") or path.name.lower() in _SYSTEM_LITTER


def files_under(folder: Path, _above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """In name order. Litter, and a link back to a folder above, are yielded but not entered."""
    above = (*_above, folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not is_litter(path) and path.resolve() not in above:
            yield from files_under(path, above)
        else:
            yield path


def expand(given: str) -> list[str]:
    """A path from the command line, or the files under it, spelled as it was given."""
    path = Path(given)
    if not given or not path.exists():
        raise FacelatchError(f"{given!r} does not exist. Name a photo, a clip or a folder.")
    if not path.is_dir():
        return [given]
    files = [file.relative_to(path) for file in files_under(path) if not is_litter(file)]
    if not files:
        raise FacelatchError(f"{given} holds no files. Name a photo, a clip or a folder of them.")
    return [os.path.join(given, file) for file in files]  # noqa: PTH118 (Path would drop a "./")
