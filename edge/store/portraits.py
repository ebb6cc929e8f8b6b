"""The portraits of people who were added at the door: one private zip each."""

import hashlib
import itertools
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from edge.system.errors import FacelatchError
from edge.system.places import Places


def album_name(name: str) -> str:
    """A person's name is any text at all, so it is never part of a path."""
    return f"portraits-{hashlib.sha256(name.encode()).hexdigest()[:32]}.zip"


def album_path(places: Places, name: str) -> Path:
    return places.state / album_name(name)


def albums_of(places: Places, names: Iterable[str]) -> dict[str, Path]:
    present = set(places.state.glob("portraits-*.zip"))
    return {n: path for n in names if present and (path := album_path(places, n)) in present}


def write_album(path: Path, files: Sequence[Sequence[bytes]]) -> None:
    """Portraits from one clip stay together, because together they count as one photo."""
    with zipfile.ZipFile(path, "w") as album:
        for number, portraits in enumerate(files):
            for frame, jpeg in enumerate(portraits):
                album.writestr(f"{number}-{frame}.jpg", jpeg)


def read_album(path: Path) -> list[list[bytes]]:
    try:
        with zipfile.ZipFile(path) as album:
            files = itertools.groupby(album.namelist(), key=lambda name: name.split("-")[0])
            return [[album.read(name) for name in names] for _, names in files]
    except (zipfile.BadZipFile, EOFError, NotImplementedError, RuntimeError) as error:
        raise FacelatchError(f"the portraits in {path} are damaged: {error}.") from error
