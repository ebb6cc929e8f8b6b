"""What the trainer's commands have in common."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from edge.system.errors import FacelatchError
from edge.system.text import printable


def print_lines(lines: Iterable[str]) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise FacelatchError(
            f"this command needs the `{extra}` extra ({error.name} is missing). "
            f"In a clone of facelatch, run: pip install '.[{extra}]'"
        ) from error
