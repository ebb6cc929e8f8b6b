"""The state directory, which belongs to one process at a time."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edge.system.errors import FacelatchError
from edge.system.private import release_scratch_place, shred_drafts

_WAIT_SECONDS = 2.0  # a command holds it for a moment while no daemon runs


def _open_lock(state: Path) -> int:
    """The directory itself, since a full or read-only disk would refuse a new file."""
    if sys.platform == "win32":
        return os.open(state / "daemon.lock", os.O_RDONLY | os.O_CREAT, 0o600)
    return os.open(state, os.O_RDONLY | os.O_DIRECTORY)


def _try_lock(descriptor: int) -> bool:
    from filelock import lock_descriptor  # a tenth of a second, which most commands never need

    return lock_descriptor(descriptor, blocking=False)


def _may_write(state: Path) -> bool:
    """A read-only disk is no reason to keep the door from starting."""
    return (
        sys.platform == "win32"
        or bool(os.statvfs(state).f_flag & os.ST_RDONLY)
        or os.access(state, os.W_OK, effective_ids=True)
    )


@contextmanager
def own_state(state: Path) -> Iterator[None]:
    """The system drops the lock with the process, so a crash leaves nothing to clear."""
    try:
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not _may_write(state):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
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
        try:
            yield
        finally:
            release_scratch_place(state)
    finally:
        os.close(descriptor)


def is_owned(state: Path) -> bool:
    """Without writing or waiting. False where that cannot be told."""
    try:
        descriptor = _open_lock(state)
    except OSError:
        return False
    try:
        return not _try_lock(descriptor)
    finally:
        os.close(descriptor)


def _wait_for_lock(descriptor: int, state: Path) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline:
        if _try_lock(descriptor):
            return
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
