"""Running the program in a process of its own, without waiting for its imports each time."""

import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

_SERVER = Path(__file__).with_name("fork_server.py")
_PATIENCE = 600


class Preloaded:
    """One run at a time, each in the environment that was given here."""

    def __init__(self, modules: Iterable[str], environment: Mapping[str, str]) -> None:
        self._modules, self._environment = modules, environment
        self._server: subprocess.Popen[bytes] | None = None

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.settimeout(_PATIENCE)
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", _SERVER, str(theirs.fileno()), *self._modules],
                env=self._environment,
                stdin=subprocess.PIPE,  # Python sets its streams up for what they are at its start
                stdout=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
            )

    def run(
        self,
        *arguments: object,
        input: str | None = None,
        cwd: Path | None = None,
        prelude: str = "",
    ) -> subprocess.CompletedProcess[str]:
        """`prelude` is Python source, which that process runs before the program."""
        if self._server is None:
            self._start()
        words = [str(argument) for argument in arguments]
        job = {"arguments": words, "cwd": str(Path.cwd() / (cwd or "")), "prelude": prelude}
        (stdin, typed), (output, stdout), (errors, stderr) = os.pipe(), os.pipe(), os.pipe()
        socket.send_fds(self._socket, [json.dumps(job).encode()], [stdin, stdout, stderr])
        for stream in (stdin, stdout, stderr):
            os.close(stream)
        child = int(self._socket.recv(16))
        with ThreadPoolExecutor(3) as pool:
            pool.submit(_write, typed, input or "")
            texts = pool.map(_read, (output, errors))
            try:
                status = int(self._socket.recv(16))
            except BaseException:
                os.kill(child, signal.SIGKILL)
                self._socket.recv(16)
                raise
            return subprocess.CompletedProcess(words, status, *texts)

    def close(self) -> None:
        if self._server:
            self._socket.close()
            self._server.communicate()


def _write(pipe: int, text: str) -> None:
    with suppress(BrokenPipeError), os.fdopen(pipe, "w", encoding="utf-8") as stream:
        stream.write(text)


def _read(pipe: int) -> str:
    with os.fdopen(pipe, encoding="utf-8") as stream:
        return stream.read()
