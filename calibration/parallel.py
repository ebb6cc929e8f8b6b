"""Working through many files, on every core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from calibration import console
from edge.errors import UnreadableError

Job = TypeVar("Job")
Result = TypeVar("Result")

_MAX_THREADS = 8  # each holds a decoded photo


def read_each(label: str, jobs: Sequence[Job], read: Callable[[Job], Result]) -> list[Result | str]:
    """In order, behind a progress bar. An unreadable file gives its reason."""

    def attempt(job: Job) -> Result | str:
        try:
            return read(job)
        except UnreadableError as error:
            return str(error)
        finally:
            advance()

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        with console.progress(label, len(jobs)) as advance:
            return list(pool.map(attempt, jobs))
    finally:
        pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for every file
