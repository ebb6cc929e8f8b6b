"""Progress and notes, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from edge.system.text import printable


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True)) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


def list_left_out(reasons: dict[Path, str]) -> None:
    for path, reason in sorted(reasons.items()):
        say(f"Left out {path}: {reason}")
