"""Telling a file that is absent from one that cannot be reached."""

from pathlib import Path


def exists(path: Path) -> bool:
    """Raises if the disk fails or access is denied. From Python 3.14, `Path.exists` answers False
    to those too, and a store that cannot be read would pass for an empty one."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True
