"""From an album to each person's own faces."""

from dataclasses import dataclass
from pathlib import Path

from calibration.parallel import read_each
from calibration.photos.album import Album
from edge.enrol.agreement import Levels
from edge.enrol.choice import choose_faces
from edge.enrol.figures import Figure, FigureFinder, Scene


@dataclass(frozen=True)
class Harvest:
    figures: dict[str, list[Figure]]
    """By person: one from each usable file."""
    left_out: dict[Path, str]
    notes: dict[Path, str]
    """Doubts about files that were kept."""


def harvest(album: Album, find: FigureFinder, levels: Levels) -> Harvest:
    result = Harvest({}, dict(album.left_out), {})
    scenes = iter(read_each("Reading", [p for paths in album.files.values() for p in paths], find))
    for person, paths in album.files.items():
        found = {path: next(scenes) for path in paths}
        choice = choose_faces([one for one in found.values() if isinstance(one, Scene)], levels)
        unreadable = {path: why for path, why in found.items() if isinstance(why, str)}
        result.figures[person] = choice.figures
        result.left_out.update(unreadable | choice.left_out)
        result.notes.update(choice.notes)
    return result
