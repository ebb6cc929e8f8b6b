"""The state directory, which belongs to one daemon at a time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.errors import FacelatchError

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def own_state(state: Path) -> Iterator[None]:
    """The system drops the lock with the process, so a crash leaves nothing to clear."""
    try:
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = (state / "daemon.lock").open("ab")
    except OSError as error:
        raise FacelatchError(
            f"cannot keep state in {state}: {error.strerror}. Name another directory with --state."
        ) from error
    with file:
        try:
            _lock(file.fileno())
        except (BlockingIOError, PermissionError) as error:
            raise FacelatchError(
                f"another facelatch is running on {state}. Stop it, or name another directory "
                "with --state."
            ) from error
        yield
