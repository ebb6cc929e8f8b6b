"""Spreading one look over a Pi's cores, which shortens the wait and adds no work."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

Result = TypeVar("Result")


class Start(Protocol):
    def __call__(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Calling what it returns gives the work's result."""


def in_turn(work: Callable[[], Result]) -> Callable[[], Result]:
    return work


def on_other_cores() -> Start:
    pool = ThreadPoolExecutor(3, "look")

    def start(work: Callable[[], Result]) -> Callable[[], Result]:
        return pool.submit(work).result

    return start
