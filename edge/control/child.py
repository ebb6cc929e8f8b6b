"""One vision process, seen from outside. Once it has started, nothing here waits for it."""

import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Protocol, cast

import msgspec

from edge.camera.source import RtspCamera
from edge.vision.messages import PROCEED, Failed, Job, Report, to_line

# -P: a folder called `edge` in the working directory must not stand in for the program.
VISION_COMMAND = (sys.executable, "-P", "-m", "edge.vision")


class Child(Protocol):
    def proceed(self) -> None: ...

    def kill(self) -> None: ...


class VisionProcess:
    def __init__(
        self, command: tuple[str, ...], job: Job, deliver: Callable[[tuple[Child, Report]], None]
    ) -> None:
        self._deliver = deliver
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # With their logging turned up, OpenCV and FFmpeg print the address and its password.
            stderr=subprocess.DEVNULL if isinstance(job.source, RtspCamera) else None,
            # Out of reach of Ctrl-C, and hung up on by the kernel if it is orphaned while stopped.
            process_group=0,
        )
        self._orders = cast(IO[bytes], self._process.stdin)
        self._send(to_line(job))
        threading.Thread(target=self._listen, name="vision", daemon=True).start()

    def proceed(self) -> None:
        self._send(PROCEED)

    def kill(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._orders.close()

    def _send(self, line: bytes) -> None:
        with suppress(OSError):  # it has died, and `_listen` says so
            self._orders.write(line)
            self._orders.flush()

    def _listen(self) -> None:
        decoder: msgspec.json.Decoder[Report] = msgspec.json.Decoder(Report)
        with cast(IO[bytes], self._process.stdout) as reports:
            try:
                for line in reports:
                    self._deliver((self, decoder.decode(line)))
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                self._deliver((self, Failed(f"the vision process sent a bad report: {error}")))
        status = self._process.wait()
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        self._deliver((self, Failed(f"the vision process {how}")))
