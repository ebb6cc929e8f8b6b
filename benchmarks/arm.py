"""The door on aarch64 wheels under qemu-user, against the same door on this machine.

Each root comes from systemd/trial/make-root.sh. docs/install.md has the commands.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import cv2
import typer

from edge.recognition.camera.files import read_frames

REPOSITORY = Path(__file__).resolve().parents[1]
_SOURCES = ("edge", "calibration", "docs", "systemd")
_SOURCE_FILES = ("pyproject.toml", "requirements.lock", "README.md", "LICENSE")
_VERSIONS = (
    "import platform, sqlite3, cryptography, cv2, numpy; print(platform.machine(), 'Python', "
    "platform.python_version(), 'NumPy', numpy.__version__, 'OpenCV', cv2.__version__, "
    "'SQLite', sqlite3.sqlite_version, 'cryptography', cryptography.__version__)"
)
_SLOW_MOTION = """import time
steady, sleep = time.monotonic, time.sleep
time.monotonic, time.sleep = lambda: steady() / 40, lambda seconds: sleep(40 * seconds)
"""
_IN_SLOW_MOTION = (
    "import os, sys; os.environ['PYTHONPATH'] = os.path.abspath('slow'); "
    "os.execv(sys.executable, [sys.executable, '-m', 'edge', *sys.argv[1:]])"
)
_ENROLLED = "abc"
_CALTECH_RESIDENTS, _CALTECH_STRANGERS, _CALTECH_PHOTOS = 4, 8, 5

Row = dict[str, Any]


@dataclass(frozen=True)
class Machine:
    folder: Path
    """Where it works, as seen from here."""
    python_command: tuple[str, ...]

    def attempt(self, *arguments: str, typed: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.python_command, *arguments],
            cwd=self.folder,
            input=typed,
            capture_output=True,
            text=True,
        )

    def python(self, *arguments: str, typed: str = "") -> str:
        done = self.attempt(*arguments, typed=typed)
        if done.returncode:
            sys.exit(f"{' '.join(arguments)} failed in {self.folder}:\n{done.stderr}")
        return done.stdout

    def facelatch(self, *arguments: str, typed: str = "") -> str:
        return self.python("-m", "edge", *arguments, typed=typed)

    def rows(self, *arguments: str) -> list[Row]:
        return [json.loads(line) for line in self.facelatch(*arguments, "--json").splitlines()]


@dataclass(frozen=True)
class Outcome:
    versions: str
    decisions: list[Row]
    records: list[object]
    daemon: list[str]


def copy_as_pixels(clip: Path, target: Path) -> None:
    """FFmpeg turns YUV into slightly different colours on each kind of processor."""
    frames = [frame.pixels for frame in read_frames(clip)]
    lossless = cv2.VideoWriter(
        str(target), cv2.VideoWriter.fourcc(*"FFV1"), 30, frames[0].shape[1::-1]
    )
    for pixels in frames:
        lossless.write(pixels)
    lossless.release()


def lay_out(here: Machine, data: Path, models: Path) -> None:
    """A bundle, and files that it was not trained on: residents, strangers and spoofs."""
    chosen: dict[Path, str] = {}
    for person in sorted((data / "clips/visits").iterdir()):
        clips = sorted(person.iterdir())
        if person.name in _ENROLLED:
            chosen[clips.pop(0)] = f"photos/{person.name}"
        chosen[clips[0]] = f"probes/{person.name}"
    people = [sorted(person.iterdir()) for person in sorted((data / "caltech").glob("*/"))]
    people = [photos for photos in people if len(photos) > 2 * _CALTECH_PHOTOS]
    for number, photos in enumerate(people[: _CALTECH_RESIDENTS + _CALTECH_STRANGERS]):
        name, resident = photos[0].parent.name, number < _CALTECH_RESIDENTS
        if resident:
            chosen |= dict.fromkeys(photos[:_CALTECH_PHOTOS], f"photos/{name}")
        chosen |= dict.fromkeys(photos[-2 if resident else -1 :], f"probes/{name}")
    chosen |= dict.fromkeys((data / "spoof").glob("*.jpg"), "probes/spoof")
    for file, place in chosen.items():
        (here.folder / place).mkdir(parents=True, exist_ok=True)
        copy = copy_as_pixels if file.suffix == ".mkv" else shutil.copyfile
        copy(file, here.folder / place / file.name)
    options = "--models", str(models.resolve()), "--liveness", "passive"
    here.facelatch("train", "photos", "-o", "door.bundle", *options)


@contextmanager
def installed_in(root: Path, inputs: Path, *, reuse: bool) -> Iterator[Machine]:
    """Runs the real installer, so the wheels are those that a Pi would get."""
    enter = (str(REPOSITORY / "systemd/trial/enter.sh"), str(root.resolve()))
    with tempfile.TemporaryDirectory(dir=root.resolve() / "srv") as name:
        folder = Path(name)
        shutil.copytree(inputs, folder, dirs_exist_ok=True)
        for source in _SOURCES:
            shutil.copytree(REPOSITORY / source, folder / "source" / source)
        for source in _SOURCE_FILES:
            shutil.copy(REPOSITORY / source, folder / "source")
        inside = f"/srv/{folder.name}"
        if not reuse:
            subprocess.run([*enter, f"{inside}/source/systemd/install.sh"], check=True)
        yield Machine(folder, (*enter, "env", "-C", inside, "/opt/facelatch/bin/python"))


def keep_records(machine: Machine) -> list[object]:
    """An owner's commands, then what a door restored from their backup knows."""
    old, new, secret = ("--state", "old"), ("--state", "new"), "correct horse battery staple\n"
    machine.facelatch("install", "door.bundle", *old)
    machine.facelatch("people", "set", "a", "--schedule", "mon-fri 08:00-18:00", *old)
    machine.facelatch("people", "revoke", "b", *old)
    machine.facelatch("backup", "door.backup", *old, typed=secret)
    machine.facelatch("restore", "door.backup", "--yes", *new, typed=secret)
    journal = [(row["event"], row.get("person")) for row in machine.rows("log", *new)]
    return [machine.facelatch("people", "list", *new), journal]


def watch(machine: Machine) -> list[str]:
    """What the daemon makes of a resident's clip, in slow motion: emulation cannot keep up."""
    clip = next((machine.folder / "probes/b").iterdir()).relative_to(machine.folder)
    (machine.folder / "slow").mkdir()
    (machine.folder / "slow/sitecustomize.py").write_text(_SLOW_MOTION)
    (machine.folder / "door.toml").write_text("relay.pulse_seconds = 0.5")
    options = ("--mock-gpio", "--camera", str(clip), "--state", "run", "--config", "door.toml")
    done = machine.attempt("-c", _IN_SLOW_MOTION, "run", "door.bundle", "--json", *options)
    rows = map(json.loads, done.stdout.splitlines())
    said = [" ".join(filter(None, map(row.get, ("event", "person", "reason")))) for row in rows]
    return [*said, f"exit {done.returncode}", *done.stderr.splitlines()[-1:]]


def exercise(machine: Machine) -> Outcome:
    return Outcome(
        machine.python("-c", _VERSIONS).strip(),
        machine.rows("identify", "door.bundle", "probes"),
        keep_records(machine),
        watch(machine),
    )


def report(outcome: Outcome, reference: Outcome) -> bool:
    """Whether it agrees."""
    same, gap = 0, 0.0
    for ours, theirs in zip(outcome.decisions, reference.decisions, strict=True):
        if all(ours[key] == theirs[key] for key in ("source", "decision", "person", "reason")):
            same += 1
        else:
            print(f"differs: {ours}\n   from: {theirs}")
        if None not in (ours["score"], theirs["score"]):
            gap = max(gap, abs(ours["score"] - theirs["score"]))
    reasons = Counter(row["reason"] for row in outcome.decisions)
    print(outcome.versions)
    print(f"  identify: {same} of {len(outcome.decisions)} the same, scores within {gap:.3f}")
    print(f"  reasons: {dict(reasons)}")
    print(f"  people, log, backup, restore the same: {outcome.records == reference.records}")
    print(f"  run: {', '.join(outcome.daemon)}", flush=True)
    rest = (outcome.records, outcome.daemon) == (reference.records, reference.daemon)
    return same == len(outcome.decisions) and rest


def main(
    roots: list[Path],
    data: Annotated[Path, typer.Option(help="Holds caltech/, clips/ and spoof/.")],
    models: Annotated[Path, typer.Option()],
    reuse: Annotated[bool, typer.Option(help="Keep what an earlier run installed.")] = False,
) -> None:
    with tempfile.TemporaryDirectory() as name:
        inputs = Path(name) / "inputs"
        inputs.mkdir()
        lay_out(Machine(inputs, (sys.executable,)), data, models)
        reference = exercise(
            Machine(shutil.copytree(inputs, inputs.with_name("native")), (sys.executable,))
        )
        report(reference, reference)

        def emulate(root: Path) -> Outcome:
            with installed_in(root, inputs, reuse=reuse) as machine:
                return exercise(machine)

        with ThreadPoolExecutor() as pool:
            agreed = [report(outcome, reference) for outcome in pool.map(emulate, roots)]
    if not all(agreed):
        sys.exit("The machines disagree.")


if __name__ == "__main__":
    typer.run(main)
