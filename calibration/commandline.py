"""What the trainer's commands have in common."""

import shlex
import sys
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
            f"Run: {_install_command(extra)}"
        ) from error


def _install_command(extra: str) -> str:
    """It names the extra's libraries. On an index, the name `facelatch` may be a stranger's."""
    from importlib.metadata import requires

    listed = (line.partition(";") for line in requires("facelatch") or ())
    libraries = [name for name, _, marker in listed if f"extra == '{extra}'" in marker]
    return shlex.join([sys.executable, "-m", "pip", "install", *libraries])
