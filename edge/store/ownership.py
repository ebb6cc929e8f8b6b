"""The state directory, which belongs to one process at a time."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edge.system.errors import FacelatchError
from edge.system.private import shred_drafts

_WAIT_SECONDS = 2.0  # a command holds it for a moment while no daemon runs

if sys.platform == "win32":
    import msvcrt

    def _open_lock(state: Path) -> int:
        return os.open(state / "daemon.lock", os.O_RDONLY | os.O_CREAT, 0o600)

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _open_lock(state: Path) -> int:
        """The directory itself, since a full or read-only card would refuse a new file."""
        is_read_only = os.statvfs(state).f_flag & os.ST_RDONLY
        if not (is_read_only or os.access(state, os.W_OK, effective_ids=True)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return os.open(state, os.O_RDONLY | os.O_DIRECTORY)

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def own_state(state: Path) -> Iterator[None]:
    """The system drops the lock with the process, so a crash leaves nothing to clear."""
    try:
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = _open_lock(state)
    except OSError as error:
        raise FacelatchError(
            f"cannot use {state}: {error.strerror}. Use sudo while the service is stopped, or "
            "name another directory with --state."
        ) from error
    try:
        _wait_for_lock(descriptor, state)
        with suppress(OSError):
            shred_drafts(state)
        yield
    finally:
        os.close(descriptor)


def is_owned(state: Path) -> bool:
    """Without writing or waiting. False where that cannot be told."""
    if sys.platform == "win32":
        return False
    try:
        descriptor = os.open(state, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        finally:
            os.close(descriptor)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _wait_for_lock(descriptor: int, state: Path) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError, PermissionError):
            return _lock(descriptor)
        time.sleep(0.02)
    raise FacelatchError(
        f"another facelatch is running on {state}. Stop it, or name another directory with --state."
    )


@contextmanager
def as_owner_of(state: Path) -> Iterator[None]:
    """Files that root wrote would be closed to the daemon."""
    if os.name != "posix" or os.geteuid() != 0 or not state.exists():
        yield
        return
    group, owner = os.getegid(), state.stat()
    os.setegid(owner.st_gid)
    os.seteuid(owner.st_uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
