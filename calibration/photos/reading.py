"""From an album to each person's own faces."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from calibration.parallel import reading
from calibration.photos.album import Album
from calibration.photos.spool import Spool
from edge.recognition.enrolment.choice import choose_faces
from edge.recognition.enrolment.figures import Figure, Scene
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.levels import Levels


@dataclass(frozen=True)
class EnrolmentFaces:
    figures: MutableMapping[str, list[Figure]]
    """By person: one from each usable file. Together they may not fit in memory."""
    left_out: dict[Path, str]
    notes: dict[Path, str]
    """Doubts about files that were kept."""
    faceless: list[str] = field(default_factory=list)
    """People with no usable file."""


@dataclass(frozen=True)
class SamplesByPerson(Mapping[str, Sequence[Samples]]):
    """Fetched one person at a time."""

    figures: Mapping[str, list[Figure]]

    def __getitem__(self, person: str) -> list[Samples]:
        return [figure.samples for figure in self.figures[person]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)


def read_album_faces(album: Album, find: Callable[[Path], Scene], levels: Levels) -> EnrolmentFaces:
    result = EnrolmentFaces(Spool(), dict(album.left_out), {})
    with reading("Reading", [p for paths in album.files.values() for p in paths], find) as scenes:
        for person, paths in album.files.items():
            found = {path: next(scenes) for path in paths}
            choice = choose_faces([one for one in found.values() if isinstance(one, Scene)], levels)
            unreadable = {path: why for path, why in found.items() if isinstance(why, str)}
            result.figures[person] = choice.figures
            result.left_out.update(unreadable | choice.left_out)
            result.notes.update(choice.notes)
            if not choice.figures:
                result.faceless.append(person)
    return result
