"""The keys that this process and its children hold.

They are in one file in memory, which has no name and ends with the last of those processes. So a
key that comes late reaches the children that are running already.
"""

import os
import tempfile
import threading

from edge.system.private import SHARED_MEMORY

KEY_BYTES = 32
_VARIABLE = "FACELATCH_KEYRING_FD"

_lock = threading.Lock()
_descriptor = int(number) if (number := os.environ.pop(_VARIABLE, "")) else None
if _descriptor is not None:
    os.set_inheritable(_descriptor, False)


def held() -> list[bytes]:
    if _descriptor is None:
        return []
    data = os.pread(_descriptor, os.fstat(_descriptor).st_size, 0)
    return [data[start : start + KEY_BYTES] for start in range(0, len(data), KEY_BYTES)]


def hold(keys: list[bytes]) -> None:
    known = held()
    os.write(_opened(), b"".join(key for key in keys if key not in known))


def for_child() -> tuple[list[int], dict[str, str]]:
    """The descriptors to pass to one of the package's own modules, and its extra variables."""
    try:
        return [descriptor := _opened()], {_VARIABLE: str(descriptor)}
    except OSError:  # a system without shared memory has no encrypted door either
        return [], {}


def _opened() -> int:
    global _descriptor
    with _lock:
        if _descriptor is None:
            with tempfile.TemporaryFile(dir=SHARED_MEMORY) as file:
                _descriptor = os.dup(file.fileno())
        return _descriptor
