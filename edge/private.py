"""Writing files that hold faces or templates."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def write_private(path: Path) -> Iterator[IO[bytes]]:
    """Write `path` with mode 0600. A kill or a power cut leaves the old file or the new, whole."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".facelatch-", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    if os.name == "posix":  # the rename is durable only once its folder is
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
