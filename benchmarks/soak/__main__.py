"""python -m benchmarks.soak [PART...] [--scale SHARE]

It needs Linux, the `dev` extra, and root for the disk faults. docs/reliability.md has the method.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path

from benchmarks.soak import card, faults, journal
from calibration.demo.film import porch, write_film
from calibration.demo.supplies import copy_models, sample_faces
from edge.store.entries import BEGINNING, Query
from edge.store.journal import Journal
from edge.system.settings.config import JournalConfig
from tests.rig.board import Board

_PULSE_SECONDS = 0.5
_BOUND_MEGABYTES = 4


@dataclass
class _Soak:
    root: Path
    scale: float

    def scaled(self, count: int, least: int = 1) -> int:
        return max(least, round(count * self.scale))

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.root))

    @cached_property
    def household(self) -> tuple[Path, Path, Path, Path]:
        """A bundle, and clips of a resident, a stranger and nobody."""
        folder, (resident, other, stranger, *_) = self.folder(), sample_faces().values()
        copy_models(folder)
        people = {"first": resident[:5], "second": other[:5]}
        # By name, as for `explore`: the tests have no types for mypy to follow.
        bundle = import_module("tests.program").train(folder, people, folder, "--liveness", "off")
        clips = [folder / f"{name}.avi" for name in ("resident", "stranger", "empty")]
        for clip, photo in zip(clips, (resident[-1], stranger[-1], None), strict=True):
            write_film(clip, [(porch(photo), 1.5)])
        return bundle, clips[0], clips[1], clips[2]

    def module(self, name: str, *arguments: object) -> str:
        """What it prints, in a process of its own."""
        board = Board(self.folder())
        process = board.python("-m", name, board.folder, *arguments)
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output.strip()


def _states(soak: _Soak) -> Iterator[str]:
    sequences = soak.scaled(1000)
    steps = import_module("tests.domain.machine").explore(sequences)
    yield f"{sequences:,} sequences, {steps:,} steps, no rule broken"


def _faults(soak: _Soak) -> Iterator[str]:
    bundle, _, _, scene = soak.household
    groups = [{name: fault} for name, fault in faults.VISION.items()]  # restarts back off
    worst = []
    for group in [*groups, faults.DISK, faults.RECORDS]:
        folder = soak.folder()
        with (
            card.mounted(folder / "state"),
            faults.running_door(folder, bundle, scene, _PULSE_SECONDS) as door,
        ):
            for name, fault in group.items():
                trials = [faults.try_fault(door, fault, in_mid_pulse=mid) for mid in (False, True)]
                worst.append(max(trial.lateness for trial in trials))
                when = "at rest and in mid-pulse" if trials[1].in_pulse else "MISSED THE PULSE"
                yield f"{name:30} {worst[-1] * 1000:5.1f} ms late, {when}"
    yield f"worst of {3 * len(worst)} pulses: {max(worst) * 1000:.1f} ms late"


def _kills(soak: _Soak) -> Iterator[str]:
    yield "none lost or torn: " + soak.module("benchmarks.soak.kills", soak.scaled(1000))


def _memory(soak: _Soak) -> Iterator[str]:
    bundle, resident, stranger, _ = soak.household
    counts = soak.scaled(1_000_000, least=4000), soak.scaled(100_000)
    yield soak.module("benchmarks.soak.memory", bundle, *counts, resident, stranger)


def _log(soak: _Soak) -> Iterator[str]:
    board, count = Board(soak.folder()), soak.scaled(1_000_000)
    try:
        answers = journal.time_queries(board, count)
    finally:
        board.switch_off()
    yield f"{count:,} events in {board.places.journal.stat().st_size / 1e6:.0f} MB"
    for name, answer in answers.items():
        yield f"{name:33} {answer.seconds:.2f} s, {answer.lines} lines"


def _bounds(soak: _Soak) -> Iterator[str]:
    path, count, now = soak.folder() / "journal.db", soak.scaled(1_000_000), time.time()
    bounded = Journal(path, JournalConfig(keep_days=1, max_megabytes=_BOUND_MEGABYTES))
    greatest = journal.fill(bounded, journal.history(count, now), path)
    yield f"{count:,} events: at most {greatest / 2**20:.2f} MiB, of {_BOUND_MEGABYTES} allowed"
    bounded.expire(now)
    [oldest] = bounded.read(Query(after=BEGINNING, limit=1))
    yield f"oldest entry: {(now - oldest.time) / journal.DAY:.3f} days, of 1 allowed"


PARTS: dict[str, Callable[[_Soak], Iterator[str]]] = {
    "states": _states,
    "faults": _faults,
    "kills": _kills,
    "memory": _memory,
    "log": _log,
    "bounds": _bounds,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="a share of the full counts")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}")
    with tempfile.TemporaryDirectory(prefix="soak-") as root:
        soak = _Soak(Path(root), options.scale)
        for name in options.parts or PARTS:
            began = time.monotonic()
            print(name, flush=True)
            for line in PARTS[name](soak):
                print(f"  {line}", flush=True)
            print(f"  took {time.monotonic() - began:.0f} s", flush=True)


if __name__ == "__main__":
    main()
