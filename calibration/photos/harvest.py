"""Reading a whole album, on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from calibration.photos.agreement import Levels
from calibration.photos.album import Album
from calibration.photos.choice import choose_faces
from calibration.photos.figures import Figure, FigureFinder, Scene
from edge.errors import UnreadableError

_MAX_THREADS = 8  # each holds a decoded photo


@dataclass(frozen=True)
class Harvest:
    figures: dict[str, list[Figure]]
    """By person: one from each usable file."""
    left_out: dict[Path, str]
    notes: dict[Path, str]
    """Doubts about files that were kept."""


def harvest(
    album: Album, find: FigureFinder, levels: Levels, advance: Callable[[], None]
) -> Harvest:
    def read(path: Path) -> Scene | str:
        try:
            return find(path)
        except UnreadableError as error:
            return str(error)
        finally:
            advance()

    result = Harvest({}, dict(album.left_out), {})
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        results = pool.map(read, [path for paths in album.files.values() for path in paths])
        for person, paths in album.files.items():
            found = {path: next(results) for path in paths}
            choice = choose_faces([one for one in found.values() if isinstance(one, Scene)], levels)
            unreadable = {path: why for path, why in found.items() if isinstance(why, str)}
            result.figures[person] = choice.figures
            result.left_out.update(unreadable | choice.left_out)
            result.notes.update(choice.notes)
    finally:
        pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for every file
    return result
