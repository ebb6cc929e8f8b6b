"""A pretend Pi on which real processes run."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from itertools import groupby
from pathlib import Path

from edge.bundle.archive import FORMAT_VERSION, Manifest, write_archive
from edge.visit.policy import Liveness

PIN = 17
PATIENCE = 30


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def manifest_of(*, liveness=Liveness.PASSIVE, demo=False, person="Ann"):
    return Manifest(
        FORMAT_VERSION, (person,), stranger_rate=0.001, threshold=3, liveness=liveness, demo=demo
    )


def hollow_bundle(path, **fields):
    """Sound as an archive, with no networks in it."""
    write_archive(path, manifest_of(**fields), {"filling": bytes(100)})
    return path


class Board:
    def __init__(self, folder):
        self.folder = folder
        self.state = folder / "state"
        self.environment = os.environ | {
            "PYTHONPATH": str(Path(__file__).with_name("fakes")),
            "FAKE_LGPIO_DIR": str(folder),
            "FAKE_PICAMERA2_DIR": str(folder),
        }
        self.environment.pop("NOTIFY_SOCKET", None)
        self._processes = []

    def configure(self, text):
        self.state.mkdir(exist_ok=True)
        (self.state / "door.toml").write_text(text)

    def wire(self, *, active_high=True, pulse=1.0, overrides=("allow_liveness_off",)):
        self.configure(
            f"[relay]\npin = {PIN}\nactive_high = {str(active_high).lower()}\n"
            f"pulse_seconds = {pulse}\n[overrides]\n"
            + "".join(f"{key} = true\n" for key in overrides)
        )

    def film(self, clip):
        (self.folder / "scene").symlink_to(clip)

    def python(self, *arguments, **options):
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

    def launch(self, *arguments, **options):
        return self.python("-m", "edge", "run", "--state", self.state, *arguments, **options)

    def start(self, *arguments):
        return Daemon(self.launch("--json", *arguments))

    def refusal(self, *arguments):
        """The one line with which the daemon refuses to start."""
        process = self.launch(*arguments)
        output, errors = process.communicate(timeout=PATIENCE)
        assert (process.returncode, output) == (1, "")
        (line,) = errors.splitlines()
        return line

    def failsafe(self):
        process = self.python("-m", "edge.control.failsafe", self.state)
        errors = process.communicate(timeout=PATIENCE)[1]
        return process.returncode, errors

    def changes(self):
        """Each new level of the pin, with its time."""
        log = self.folder / f"levels{PIN}"
        entries = map(json.loads, log.read_text().splitlines() if log.exists() else [])
        return [next(run) for _, run in groupby(entries, key=lambda entry: entry[1])]

    def levels(self):
        return [level for _, level in self.changes()]

    def switch_off(self):
        for process in self._processes:
            process.kill()
            process.wait()


class Daemon:
    def __init__(self, process):
        self.process = process
        self.events = []
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def expect(self, kind):
        """Read on to the next event of this kind."""
        while line := self._lines.get(timeout=PATIENCE):
            self.events.append(json.loads(line))
            if self.events[-1]["event"] == kind:
                return self.events[-1]
        assert kind is None, f"no {kind} in {self.events}: {self.process.stderr.read()}"
        return None

    def finish(self):
        """The exit status, once all events are read."""
        self.expect(None)
        return self.process.wait(PATIENCE)

    def kinds(self):
        return [event["event"] for event in self.events]

    def child(self):
        found = subprocess.check_output(["pgrep", "-P", str(self.process.pid)])
        return int(found)

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put("")
