"""Naming the control socket."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_LONGEST = 100  # the kernel's limit is 104 to 108 bytes


@contextmanager
def address_of(path: Path) -> Iterator[str]:
    """A path that is too long for a socket is reached through its open folder."""
    if len(os.fsencode(path)) <= _LONGEST:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)
