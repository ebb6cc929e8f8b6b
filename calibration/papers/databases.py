"""The databases that the papers used, as far as the user has them."""

from enum import Enum
from pathlib import Path
from typing import NamedTuple

from calibration.compare.pictures import load_detector, read_pictures
from calibration.papers.bench import Bench
from edge.system.errors import FacelatchError


class Terms(NamedTuple):
    title: str
    least: int
    """Pictures of a person that the largest training set, and one test, need."""
    whole_frames: bool
    repeats: int = 20


class Database(Enum):
    ORL = Terms("ORL", 9, whole_frames=False)
    YALE = Terms("Yale", 9, whole_frames=True)
    USTB = Terms("USTB", 3, whole_frames=False)
    AR = Terms("AR", 11, whole_frames=True, repeats=50)
    FERET = Terms("FERET", 2, whole_frames=True)

    @property
    def folder(self) -> str:
        return self.name.lower()


def set_up_benches(
    folders: dict[Database, Path], repeats: int | None, models: Path | None, *, cropped: bool
) -> dict[Database, Bench]:
    """Everything is read at the start, so that a fault does not come minutes in."""
    framed = [] if cropped else [one for one in folders if one.value.whole_frames]
    detector = load_detector(models) if framed else None
    benches = {}
    for database, folder in folders.items():
        terms = database.value
        try:
            pictures = read_pictures(folder, detector if database in framed else None)
            pictures = pictures.with_at_least(terms.least)
        except FacelatchError as error:
            raise FacelatchError(f"for {terms.title}, {error}") from error
        benches[database] = Bench(terms.title, pictures, repeats or terms.repeats)
    return benches


def find_databases(data: Path) -> dict[Database, Path]:
    """The folders in `data` that bear a database's name, in any case; or `data` itself."""
    if not data.is_dir():
        raise FacelatchError(f"{data} is not a folder. Name one that holds orl, yale and so on.")
    folders = {path.name.lower(): path for path in (data.resolve(), *data.iterdir())}
    return {one: folders[one.folder] for one in Database if one.folder in folders}
