"""One vision process, seen from outside. Nothing here makes its caller wait."""

import queue
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Protocol, cast

import msgspec

from edge.recognition.camera.source import RtspCamera
from edge.system.processes import module_command, start, to_line
from edge.vision.messages import Failed, Job, Order, Report

VISION_COMMAND = module_command("edge.vision")


class Child(Protocol):
    def send(self, order: Order) -> None: ...

    def kill(self) -> None: ...


class VisionProcess:
    def __init__(
        self, command: tuple[str, ...], job: Job, deliver: Callable[[tuple[Child, Report]], None]
    ) -> None:
        self._deliver = deliver
        self._process: subprocess.Popen[bytes] | None = None
        self._orders: queue.SimpleQueue[Job | Order | None] = queue.SimpleQueue()
        self._orders.put(job)
        threading.Thread(target=self._run, args=(command, job), name="orders", daemon=True).start()

    def send(self, order: Order) -> None:
        self._orders.put(order)

    def kill(self) -> None:
        self._orders.put(None)
        if self._process:
            self._process.kill()

    def _run(self, command: tuple[str, ...], job: Job) -> None:
        try:
            # With their logging up, OpenCV and FFmpeg print the address and its password.
            process = self._process = start(command, quiet=isinstance(job.source, RtspCamera))
        except OSError as error:
            self._deliver((self, Failed(f"cannot start the vision process: {error}")))
            return
        threading.Thread(target=self._listen, args=(process,), name="vision", daemon=True).start()
        # An error means that it has died, and `_listen` says so.
        with suppress(OSError), cast(IO[bytes], process.stdin) as pipe:
            while (order := self._orders.get()) is not None:
                pipe.write(to_line(order))
                pipe.flush()
            process.kill()

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        decoder: msgspec.json.Decoder[Report] = msgspec.json.Decoder(Report)
        with cast(IO[bytes], process.stdout) as reports:
            try:
                for line in reports:
                    self._deliver((self, decoder.decode(line)))
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                self._deliver((self, Failed(f"the vision process sent a bad report: {error}")))
        status = process.wait()
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        self._deliver((self, Failed(f"the vision process {how}")))
