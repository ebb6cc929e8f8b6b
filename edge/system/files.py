"""Whether a file is there, and whether it has changed."""

from contextlib import suppress
from pathlib import Path


def exists(path: Path) -> bool:
    """Raises if the disk fails or access is denied. From Python 3.14, `Path.exists` answers False
    to those too, and a store that cannot be read would pass for an empty one."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def change_stamp(path: Path) -> object:
    """Differs once the file has been written or replaced. None if it cannot be reached."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_ctime_ns
    return None
