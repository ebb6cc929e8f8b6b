"""A pretend Pi on which real processes run."""

import fcntl
import json
import os
import queue
import shutil
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from edge.domain.rules import Rules
from edge.recognition.bundle.archive import FORMAT_VERSION, Manifest, read_manifest, write_archive
from edge.store.rules import RulesStore
from edge.system.places import Places
from edge.system.settings.faces import Liveness
from tests.rig.people import installed

PIN = 17
PATIENCE = 30
LATENESS = 0.5  # generous, for a busy test machine
_FAKES = Path(__file__).with_name("fakes")

Result = TypeVar("Result")
Event = dict[str, Any]


def wait_until(condition: Callable[[], Result]) -> Result:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def process_state(pid: int) -> bytes:
    listing = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True)
    return listing.stdout.strip()[:1]


def has_ended(pid: int) -> bool:
    return process_state(pid) in (b"", b"Z")


def manifest_of(
    *, liveness: Liveness = Liveness.PASSIVE, demo: bool = False, person: str = "Ann"
) -> Manifest:
    return Manifest(
        FORMAT_VERSION, (person,), stranger_rate=0.001, threshold=3, liveness=liveness, demo=demo
    )


def hollow_bundle(path: Path, **fields: Any) -> Path:
    """Sound as an archive, with no networks in it."""
    write_archive(path, manifest_of(**fields), {"filling": bytes(100)})
    return path


class Board:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.state = folder / "state"
        self.places = Places.of(self.state)
        self.environment = os.environ | {
            "PYTHONPATH": f"{_FAKES}{os.pathsep}{Path(__file__).parents[2]}",
            "PATH": f"{_FAKES / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "FAKE_LGPIO_DIR": str(folder),
            "FAKE_PICAMERA2_DIR": str(folder),
        }
        self.environment.pop("NOTIFY_SOCKET", None)
        self._processes: list[subprocess.Popen[str]] = []
        self._edge_time = 0

    def configure(self, text: str) -> None:
        self.state.mkdir(exist_ok=True)
        (self.state / "door.toml").write_text(text)

    def wire(
        self,
        *,
        active_high: bool = True,
        pulse: float = 1.0,
        overrides: Iterable[str] = ("allow_liveness_off",),
        parts: str = "",
    ) -> None:
        self.configure(
            f"[relay]\npin = {PIN}\nactive_high = {str(active_high).lower()}\n"
            f"pulse_seconds = {pulse}\n[overrides]\n"
            + "".join(f"{key} = true\n" for key in overrides)
            + parts
        )

    def install(self, bundle: Path) -> None:
        """As the first, without the seconds that taking its templates into the store needs."""
        self.state.mkdir(exist_ok=True)
        shutil.copyfile(bundle, self.places.bundle)
        RulesStore(self.places).rewrite(installed(Rules(), read_manifest(bundle).people))

    def film(self, clip: Path) -> None:
        self._link("scene", clip)

    def ground(self, pin: int, closed: bool = True) -> None:
        """Close or open a contact between the pin and ground."""
        contact = self.folder / f"grounded{pin}"
        contact.touch() if closed else contact.unlink(missing_ok=True)

    def become(self, revision: int, header: int, chips: dict[int, str]) -> None:
        """Another model or kernel: each GPIO chip's label by its number, and the header's chip."""
        model = {"revision": revision, "header": header, "chips": chips}
        (self.folder / "board.json").write_text(json.dumps(model))

    def occupy(self, pin: int) -> IO[str]:
        """Hold a line as another program would, until the result is closed."""
        line = (self.folder / f"line{pin}").open("w")
        fcntl.flock(line, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return line

    def send_bits(self, d0: int, d1: int, bits: str) -> None:
        """One Wiegand frame: pulses of 50 µs, 2 ms apart, after 100 ms of silence."""
        self._edge_time = max(self._edge_time + 100_000_000, time.monotonic_ns())
        edges = b""
        for bit in bits:
            self._edge_time += 2_000_000
            for level in (0, 1):
                when, pin = self._edge_time + 50_000 * level, d1 if bit == "1" else d0
                edges += struct.pack("QBBBBI", when, 0, pin, level, 0, 0)
        with os.fdopen(os.open(self.folder / "edges", os.O_WRONLY | os.O_NONBLOCK), "wb") as fifo:
            fifo.write(edges)

    def set_clock(self, shift: float, *, synchronised: bool) -> None:
        """Only as this board's processes see it. Call it once before they start."""
        self.environment["FAKE_CLOCK_DIR"] = str(self.folder)
        (self.folder / "ntp").unlink(missing_ok=True)
        self._link("shift", Path(str(shift)))
        if synchronised:
            (self.folder / "ntp").touch()

    def _link(self, name: str, target: Path) -> None:
        (self.folder / "link").symlink_to(target)
        (self.folder / "link").replace(self.folder / name)

    def python(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            process_group=0,  # as a shell starts it: the kernel never suspends an orphaned group
            **options,
        )
        self._processes.append(process)
        return process

    def launch(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        return self.python("-m", "edge", "run", "--state", self.state, *arguments, **options)

    def start(self, *arguments: object) -> "Daemon":
        return Daemon(self.launch("--json", *arguments))

    def refusal(self, *arguments: object) -> str:
        """The one line with which the daemon refuses to start."""
        process = self.launch(*arguments)
        output, errors = process.communicate(timeout=PATIENCE)
        assert (process.returncode, output) == (1, "")
        (line,) = errors.splitlines()
        return line

    def failsafe(self) -> tuple[int, str]:
        process = self.python("-m", "edge.control.failsafe", self.state)
        errors = process.communicate(timeout=PATIENCE)[1]
        return process.returncode, errors

    def changes(self, pin: int = PIN) -> list[Any]:
        """Each new level of the pin, with its time."""
        log = self.folder / f"levels{pin}"
        entries = map(json.loads, log.read_text().splitlines() if log.exists() else [])
        return [next(run) for _, run in groupby(entries, key=lambda entry: entry[1])]

    def levels(self, pin: int = PIN) -> list[int | str]:
        return [level for _, level in self.changes(pin)]

    def switch_off(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()


class Daemon:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.events: list[Event] = []
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def expect(self, *kinds: str | None, **fields: object) -> Event:
        """Read on to the next event of one of these kinds that has these fields."""
        while line := self._next_line():
            self.events.append(event := json.loads(line))
            if event["event"] in kinds and event.items() >= fields.items():
                return self.events[-1]
        assert None in kinds, f"no {kinds} in {self.events}: {self.process.communicate()[1]}"
        return {}

    def saw(self, kind: str, since: int, **fields: object) -> Event:
        """Like `expect`, but it may be among the events that are read already."""
        wanted = (fields | {"event": kind}).items()
        found = (event for event in self.events[since:] if event.items() >= wanted)
        return next(found, None) or self.expect(kind, **fields)

    def finish(self) -> int:
        """The exit status, once all events are read."""
        self.expect(None)
        return self.process.wait(PATIENCE)

    def kinds(self) -> list[str]:
        return [event["event"] for event in self.events]

    def child(self) -> int:
        found = subprocess.check_output(["pgrep", "-P", str(self.process.pid), "-f", "edge.vision"])
        return int(found)

    def _next_line(self) -> str:
        try:
            return self._lines.get(timeout=PATIENCE)
        except queue.Empty:
            raise AssertionError(f"nothing more came after {self.events}") from None

    def _read(self) -> None:
        for line in cast(IO[str], self.process.stdout):
            self._lines.put(line)
        self._lines.put("")
