"""Working through many files, on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from calibration import console
from edge.system.errors import UnreadableError

Job = TypeVar("Job")
Result = TypeVar("Result")

_MAX_THREADS = 8  # each holds a decoded photo
_READ_AHEAD = 256  # enough to keep the other threads busy while one reads a clip


def read_each(label: str, jobs: Sequence[Job], read: Callable[[Job], Result]) -> list[Result | str]:
    with reading(label, jobs, read) as results:
        return list(results)


@contextmanager
def reading(
    label: str, jobs: Sequence[Job], read: Callable[[Job], Result]
) -> Iterator[Iterator[Result | str]]:
    """In order, behind a progress bar. An unreadable file gives its reason."""

    def attempt(job: Job) -> Result | str:
        try:
            return read(job)
        except UnreadableError as error:
            return str(error)
        finally:
            advance()

    def results() -> Iterator[Result | str]:
        waiting: deque[Future[Result | str]] = deque()
        for job in jobs:
            waiting.append(pool.submit(attempt, job))
            if len(waiting) > _READ_AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    pool = ThreadPoolExecutor(min(_cores(), _MAX_THREADS))
    try:
        with console.progress(label, len(jobs)) as advance:
            yield results()
    finally:
        pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for every file


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
