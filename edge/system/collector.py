"""Keeping Python's memory management from stopping every thread, and with them the relay."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 5000
_lock = threading.Lock()
_pauses: set[int] = set()


@contextmanager
def bulk_work() -> Iterator[list[object]]:
    """For work that makes thousands of records. No collection runs meanwhile, since it would visit
    them all in one step. Whatever is put in the list is freed one at a time at the end."""
    records: list[object] = []
    with _lock:
        _pauses.add(id(records))
        gc.disable()
    try:
        yield records
    finally:
        while records:
            records.pop()
        with _lock:
            _pauses.remove(id(records))
            if not _pauses:
                # The next collection would visit all that is left. Frozen objects are still freed
                # when nothing refers to them, unless they are in a cycle, so this is kept rare.
                if gc.get_count()[0] > _MANY_OBJECTS:
                    gc.freeze()
                gc.enable()
