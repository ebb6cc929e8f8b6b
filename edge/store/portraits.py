"""The portraits behind each face: one private zip each, from which a template can be made again."""

import io
import itertools
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from edge.domain.credentials import Face
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import FacelatchError
from edge.system.files import exists

Portraits = list[list[bytes]]
"""JPEGs, file by file. Those from one clip stay together, because together they count as one."""

_HEADER_BYTES = 300


class PortraitStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, face_id: str) -> Path:
        return self._folder / portrait_file(face_id)

    def face_ids(self) -> set[str]:
        with suppress(OSError):
            return set(filter(None, (face_id_of(path.name) for path in self._folder.iterdir())))
        return set()

    def write(self, face_id: str, files: Sequence[Sequence[bytes]]) -> None:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for number, portraits in enumerate(files):
                for frame, jpeg in enumerate(portraits):
                    archive.writestr(f"{number}-{frame}.jpg", jpeg)
        FolderCipher(self._folder).write(portrait_file(face_id), content.getvalue())


def read_portraits(path: Path) -> Portraits:
    content = io.BytesIO(FolderCipher(path.parent).read(path.name))
    try:
        with zipfile.ZipFile(content) as archive:
            files = itertools.groupby(archive.namelist(), key=lambda name: name.split("-")[0])
            return [[archive.read(name) for name in names] for _, names in files]
    except (zipfile.BadZipFile, EOFError, NotImplementedError, RuntimeError, ValueError) as error:
        raise FacelatchError(f"the portraits in {path} are damaged: {error}.") from error


def read_taught(path: Path, face: Face) -> tuple[Portraits, dict[str, bytes]]:
    """The portraits that a face was enrolled with, and by source those that it was taught.
    A trained face may have none at all."""
    files = read_portraits(path) if exists(path) else []
    if (enrolled := len(files) - len(face.taught)) < 0:
        raise FacelatchError(f"the portraits in {path} are incomplete. Take the face again.")
    taught = zip(face.taught, files[enrolled:], strict=True)
    return files[:enrolled], {each.source: file[0] for each, file in taught}


def is_portrait(jpeg: bytes) -> bool:
    """Whether it says where its face is, as a plain snapshot does not."""
    return b'"landmarks"' in jpeg[:_HEADER_BYTES]


def portrait_file(face_id: str) -> str:
    return f"portraits-{face_id}.zip"


def face_id_of(file_name: str) -> str | None:
    face_id = file_name.removeprefix("portraits-").removesuffix(".zip")
    return face_id if face_id.isalnum() and file_name == portrait_file(face_id) else None
