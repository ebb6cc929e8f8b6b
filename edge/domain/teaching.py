"""Teaching: adding pictures to a face that is already enrolled or trained."""

import hashlib
from collections.abc import Container, Sequence
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from edge.domain.credentials import Face, Taught

MOST_TAUGHT = 8
"""How many taught pictures count towards one face."""

_SOURCE_LENGTH = 16


def source_of_file(file: BinaryIO) -> str:
    digest: str = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    return digest[:_SOURCE_LENGTH]


def source_of_entry(time: float) -> str:
    """By its time, because a restore numbers entries afresh."""
    return hashlib.sha256(f"entry {time!r}".encode()).hexdigest()[:_SOURCE_LENGTH]


def with_taught(face: Face, taught: Sequence[Taught]) -> Face:
    """The id follows the content. So each teaching makes a new id, and an undo gives the old."""
    if not taught:
        return replace(face, id=face.origin, taught=(), untaught_id=None)
    face_id = hashlib.sha256(msgspec.json.encode((face.origin, taught))).hexdigest()[:32]
    return replace(face, id=face_id, taught=tuple(taught), untaught_id=face.origin)


def without_sources(face: Face, sources: Container[str]) -> Face:
    """Pictures that had made way come back, as far as there is room."""
    left = [each for each in face.taught if each.source not in sources]
    room = MOST_TAUGHT - sum(each.in_use for each in left)
    back = [each for each in left if not each.in_use][:room]
    return with_taught(face, [replace(e, in_use=True) if e in back else e for e in left])


def retrained(old: Face | None, new: Face) -> Face:
    """A person's face from a new bundle, with all that their last one was taught."""
    return with_taught(new, old.taught if old else ())
