"""Asking the door. While no daemon runs, the same office answers from the files."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import UnionType
from typing import IO, Any, TypeVar, overload

import msgspec

from edge.service.messages import Answer, Envelope, LockdownError, Request
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.sockets import address_of

Result = TypeVar("Result")

_ANSWER_SECONDS = 30


class NotRunningError(FacelatchError):
    """No daemon listens."""


@dataclass(frozen=True)
class Client:
    places: Places
    through: str | None = None
    only_running: bool = False
    issued: float | None = None
    """When the owner asked, on the monotonic clock, if that was before now."""

    @overload
    def ask(self, request: Request) -> None: ...
    @overload
    def ask(
        self, request: Request, kind: type[Result], file: IO[bytes] | None = None
    ) -> Result: ...
    @overload
    def ask(self, request: Request, kind: UnionType, file: IO[bytes] | None = None) -> Any: ...
    def ask(self, request: Request, kind: Any = None, file: IO[bytes] | None = None) -> Any:
        issued = time.monotonic() if self.issued is None else self.issued
        try:
            reply = self._send(_line(Envelope(request, self.through, issued)), file)
        except NotRunningError:
            if self.only_running:
                raise
            from edge.interfaces.client.offline import answer_offline

            line = _line(Envelope(request, self.through))
            reply = answer_offline(self.places, request, line, file)
        answer = msgspec.json.decode(reply, type=Answer)
        if answer.lockdown:
            raise LockdownError
        if answer.error is not None:
            raise FacelatchError(answer.error)
        return msgspec.json.decode(answer.result, type=kind) if kind else None

    def _send(self, line: bytes, file: IO[bytes] | None) -> bytes:
        with self._connect() as channel:
            channel.settimeout(None if file else _ANSWER_SECONDS)
            try:
                sent = socket.send_fds(channel, [line], [file.fileno()] if file else [])
                if sent < len(line):
                    channel.sendall(line[sent:])
                with channel.makefile("rb") as replies:
                    reply = replies.readline()
            except OSError:
                reply = b""
        if not reply.endswith(b"\n"):
            raise FacelatchError(
                "the door did not answer, and may not have done it. See `facelatch status`."
            )
        return reply

    @contextmanager
    def _connect(self) -> Iterator[socket.socket]:
        absent = NotRunningError(f"no door is running on {self.places.state}.")
        if os.name != "posix":
            raise absent
        with socket.socket(socket.AF_UNIX) as channel:
            try:
                with address_of(self.places.socket) as address:
                    channel.connect(address)
            except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
                raise absent from None
            except PermissionError:
                raise FacelatchError(
                    f"this user may not open {self.places.socket}. Join the door's group "
                    "(sudo adduser $USER facelatch) and log in again, or use sudo."
                ) from None
            yield channel


def _line(envelope: Envelope) -> bytes:
    try:
        return msgspec.json.encode(envelope) + b"\n"
    except UnicodeEncodeError:
        raise FacelatchError("that text is not UTF-8. Check the terminal's encoding.") from None
