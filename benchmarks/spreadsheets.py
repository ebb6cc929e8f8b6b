"""How long `people import` takes: `python -m benchmarks.spreadsheets [ROWS]`. Linux only.

Each command is a process of its own, and works on the files of a door that is not running, so its
time includes starting Python, loading the rules and saving them.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import openpyxl

from edge.domain.imports.rows import HEADINGS
from edge.system.processes import module_command

_TIMES = 3
_GROUPS = ("Days", "Evenings")


def _rows(count: int, shift: int) -> list[list[object]]:
    """Every cell is filled. A `shift` moves each person's group, card and end."""
    start = date(2030, 1, 1)
    people = (
        [
            *(n, f"Member {n}", _GROUPS[(n + shift) % 2], 100_000 + n + shift, start),
            *(start + timedelta(1 + n % 900 + shift), "sat 10:00-14:00", "form signed"),
        ]
        for n in range(1, count + 1)
    )
    return [list(HEADINGS.values()), *people]


def _write(path: Path, rows: list[list[object]]) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(path)


def _run(state: str, *arguments: str) -> tuple[float, float]:
    """The seconds on the clock, and of CPU."""
    command = [*module_command("edge"), *arguments, "--state", state]
    used, began = sum(os.times()[2:4]), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


def main(count: int) -> None:
    print(f"| {count:,} rows, best of {_TIMES} | Seconds | Seconds of CPU |\n|---|---|---|")
    for kind in ("csv", "xlsx"):
        times: dict[str, list[tuple[float, float]]] = {}
        with tempfile.TemporaryDirectory() as folder:
            first, second = (Path(folder, f"{shift}.{kind}") for shift in (0, 1))
            _write(first, _rows(count, 0))
            _write(second, _rows(count, 1))
            for _ in range(_TIMES):
                state = tempfile.mkdtemp(dir=folder)
                for group, hours in zip(_GROUPS, ("08:00-18:00", "18:00-22:00"), strict=True):
                    _run(state, "groups", "add", group, "--schedule", f"mon-fri {hours}")
                for label, file in (("all new", first), ("again", first), ("all changed", second)):
                    taken = _run(state, "people", "import", str(file), "--yes", "--widen-access")
                    times.setdefault(label, []).append(taken)
        for label, each in times.items():
            wall, cpu = map(min, zip(*each, strict=True))
            print(f"| {kind.upper()}, {label} | {wall:.2f} | {cpu:.2f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
