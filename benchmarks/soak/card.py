"""A small file system of our own, to fill and to make read-only. Mounting it needs root."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.rig.board import wait_until

_FILLER = "filler"


class MountError(Exception):
    """This user or this container may not mount."""


@contextmanager
def mounted(folder: Path) -> Iterator[None]:
    folder.mkdir(exist_ok=True)
    if refusal := _mount("-t", "tmpfs", "-o", "size=64m,mode=700", "tmpfs", folder):
        raise MountError(refusal)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(folder: Path) -> Iterator[None]:
    assert folder.is_mount()

    def filled() -> bool:
        with (folder / _FILLER).open("ab", buffering=0) as filler, suppress(OSError):
            while filler.write(bytes(1 << 20)):
                pass
        # A write that was under way gives its space back when it ends.
        return not any(folder.glob("*-journal")) and os.statvfs(folder).f_bavail == 0

    wait_until(filled)
    yield
    (folder / _FILLER).unlink()


@contextmanager
def read_only(folder: Path) -> Iterator[None]:
    assert folder.is_mount()
    wait_until(lambda: not _mount("-o", "remount,ro", folder))  # refused during a write
    yield
    assert not _mount("-o", "remount,rw", folder)


def _mount(*arguments: str | Path) -> str:
    done = subprocess.run(["mount", *arguments], capture_output=True, text=True)
    return (done.stderr or "mount failed") if done.returncode else ""
