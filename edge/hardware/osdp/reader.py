"""An OSDP reader, as the control process sees it.

libosdp runs in a child process: it is C that parses whatever comes down a cable from outdoors,
and it never releases the GIL.
"""

import queue
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, cast

import msgspec

from edge.domain.door.cues import Signals
from edge.hardware.osdp.messages import HEARTBEAT_SECONDS, Job, Report
from edge.hardware.reader import Health, Hear
from edge.system.errors import FacelatchError
from edge.system.processes import module_command, start, to_line
from edge.system.settings.osdp import OsdpSettings

_START_SECONDS = 30.0
_SILENCE_SECONDS = 5.0
_RESTART_SECONDS = 2.0
_BUSY_SECONDS = 0.1


class OsdpReader:
    def __init__(
        self, settings: OsdpSettings, load_key: Callable[[], bytes], is_pulsing: Callable[[], bool]
    ) -> None:
        self._settings = settings
        self._load_key = load_key
        self._is_pulsing = is_pulsing
        self._signals: Signals | None = None
        self._changed: queue.Queue[None] = queue.Queue(1)
        self._health = Health()
        self._due = 0.0
        """When the child counts as hung, unless it has reported again."""

    def start(self, hear: Hear) -> None:
        threading.Thread(target=self._keep_alive, args=(hear,), name="osdp", daemon=True).start()

    def show(self, signals: Signals) -> None:
        if signals != self._signals:
            self._signals = signals
            with suppress(queue.Full):
                self._changed.put_nowait(None)

    def _keep_alive(self, hear: Hear) -> None:
        while True:
            while self._is_pulsing():  # starting a process can stall every thread
                time.sleep(_BUSY_SECONDS)
            try:
                status = self._run(Job(self._settings, self._load_key()), hear)
                if status == 0:  # it has asked to be replaced
                    continue
                cause = self._health.fault or f"the reader's process ended with status {status}."
            except FacelatchError as error:
                cause = str(error)
            except (OSError, msgspec.DecodeError) as error:
                cause = f"the reader's process failed: {error}."
            self._tell(Health(cause), hear)
            time.sleep(_RESTART_SECONDS)

    def _run(self, job: Job, hear: Hear) -> int:
        process = start(module_command("edge.hardware.osdp"), quiet=True)
        self._due = time.monotonic() + _START_SECONDS
        orders = threading.Thread(target=self._order, args=(process, job), daemon=True)
        orders.start()
        try:
            with cast(IO[bytes], process.stdout) as reports:
                for line in reports:
                    report = msgspec.json.decode(line, type=Report)
                    self._due = time.monotonic() + _SILENCE_SECONDS
                    if isinstance(report.message, Health):
                        self._tell(report.message, hear)
                    elif report.message is not None:
                        hear(report.message, report.time)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SILENCE_SECONDS)
        finally:
            process.kill()
            process.wait()
            orders.join()
        return process.returncode

    def _order(self, process: subprocess.Popen[bytes], job: Job) -> None:
        """An error means that it has died."""
        with suppress(OSError), cast(IO[bytes], process.stdin) as pipe:
            pipe.write(to_line(job))
            while process.poll() is None and time.monotonic() < self._due:
                if self._signals:
                    pipe.write(to_line(self._signals))
                pipe.flush()
                with suppress(queue.Empty):
                    self._changed.get(timeout=HEARTBEAT_SECONDS)
            process.kill()

    def _tell(self, health: Health, hear: Hear) -> None:
        if health.fault:  # cutting the cable must not clear the tamper alarm
            health = Health(health.fault, self._health.tamper)
        if health != self._health:
            self._health = health
            hear(health, time.monotonic())
