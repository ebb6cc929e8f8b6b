"""Writing files that hold faces or templates."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from edge.system.errors import FacelatchError
from edge.system.files import exists

SHARED_MEMORY = Path("/dev/shm")
ENCRYPTION_RECORD = "encryption.json"
"""A folder that has this file is encrypted."""

_DRAFT = ".facelatch-"
_BLOCK, _START = 1 << 20, 64


@contextmanager
def write_private(path: Path) -> Iterator[IO[bytes]]:
    """Write `path` with mode 0600. A kill or a power cut leaves the old file or the new, whole."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=_DRAFT, suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        move_durably(Path(draft), path)
    finally:
        Path(draft).unlink(missing_ok=True)


def move_durably(source: Path, path: Path) -> None:
    source.replace(path)
    if os.name == "posix":  # the rename is durable only once its folder is
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def shredding(path: Path) -> Iterator[None]:
    """Overwrite a file's blocks if it is replaced or removed meanwhile.

    A flash card may keep older copies of a block, out of any program's reach.
    """
    if os.name != "posix" or not exists(path):  # Windows cannot replace an open file
        yield
        return
    with path.open("r+b") as old:
        yield
        status = os.fstat(old.fileno())
        if status.st_nlink == 0:
            for start in range(0, status.st_size, _BLOCK):
                old.write(bytes(min(_BLOCK, status.st_size - start)))
            old.flush()
            os.fsync(old.fileno())


def shred(path: Path) -> None:
    with shredding(path):
        path.unlink(missing_ok=True)


def scratch_place(folder: Path) -> Path:
    """Where a folder's scratch files go. They are not encrypted, and a flash card may keep even a
    shredded file, so those of an encrypted folder stay in memory."""
    if not exists(folder / ENCRYPTION_RECORD):
        return folder
    (place := _in_memory(folder)).mkdir(mode=0o700, exist_ok=True)
    if not _is_private(place, folder):
        raise FacelatchError(f"{place} is not private to the door's user. Delete it.")
    return place


def scratch_file(folder: Path, label: str = "") -> AbstractContextManager[Path]:
    """A private file, which is shredded afterwards."""
    return draft_file(scratch_place(folder), label)


@contextmanager
def draft_file(folder: Path, label: str = "") -> Iterator[Path]:
    """A private file in this very folder, which is shredded unless it has been moved."""
    descriptor, name = tempfile.mkstemp(dir=folder, prefix=_DRAFT + label)
    os.close(descriptor)
    try:
        yield Path(name)
    finally:
        shred(Path(name))


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """For another process to work in: whatever it leaves is shredded, even if it is killed."""
    folder = Path(tempfile.mkdtemp(dir=scratch_place(parent), prefix=_DRAFT))
    try:
        yield folder
    finally:
        _shred_folder(folder)


@contextmanager
def spooled(
    file: IO[bytes],
    folder: Path,
    limit: int,
    check_start: Callable[[bytes], None] = lambda start: None,
) -> Iterator[Path]:
    """A private copy, which whoever sent the file can no longer change. `check_start` may refuse
    it from its first bytes."""
    check_start(start := file.read(_START))
    with scratch_file(folder) as spool:
        with spool.open("wb") as copy:
            copy.write(start)
            while chunk := file.read(_BLOCK):
                if copy.write(chunk) and copy.tell() > limit:
                    raise FacelatchError(f"that file is past the limit of {limit >> 20:,} MB.")
        yield spool


def is_draft(path: Path) -> bool:
    return path.name.startswith(_DRAFT)


def shred_drafts(folder: Path, label: str = "") -> None:
    """Those that a kill has left behind. Only while nobody is writing any."""
    places = [folder]
    if _is_private(memory := _in_memory(folder), folder):
        places.append(memory)
    for draft in (each for place in places for each in place.glob(f"{_DRAFT}{label}*")):
        (_shred_folder if draft.is_dir() else shred)(draft)


def release_scratch_place(folder: Path) -> None:
    with suppress(OSError):
        _in_memory(folder).rmdir()


def _in_memory(folder: Path) -> Path:
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    return SHARED_MEMORY / f"facelatch-{name}"


def _is_private(place: Path, like: Path) -> bool:
    """Any user can make a name in shared memory."""
    with suppress(OSError):
        status = place.lstat()
        is_ours = status.st_uid in (like.stat().st_uid, os.geteuid())
        return is_ours and status.st_mode == stat.S_IFDIR | 0o700
    return False


def _shred_folder(folder: Path) -> None:
    for file in folder.iterdir():
        shred(file)
    folder.rmdir()
