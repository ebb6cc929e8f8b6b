"""Asking the door. While no daemon runs, the same service answers from the files."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import UnionType
from typing import IO, Any, TypeVar, overload

import msgspec

from edge.domain.accounts import Proof
from edge.domain.errors import NoAnswerError, NotRunningError
from edge.service.messages.base import Envelope, Request
from edge.system.errors import Answer, FacelatchError
from edge.system.places import Places
from edge.system.sockets import address_of

Result = TypeVar("Result")

_ANSWER_SECONDS = 30


@dataclass(frozen=True)
class Client:
    places: Places
    through: str | None = None
    only_running: bool = False
    issued: float | None = None
    """When the owner asked, on the monotonic clock, if that was before now."""
    proof: Proof | None = None
    reason: str | None = None
    """Both as in `Envelope`."""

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
        envelope = Envelope(request, self.through, issued, self.proof, self.reason)
        try:
            reply = self._send(_line(envelope), file)
        except NotRunningError:
            if self.only_running:
                raise
            from edge.interfaces.client.offline import answer_offline

            line = _line(msgspec.structs.replace(envelope, issued=None))
            reply = answer_offline(self.places, request, line, file)
        return msgspec.json.decode(reply, type=Answer).unwrap(kind)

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
            raise NoAnswerError
        return reply

    @contextmanager
    def _connect(self) -> Iterator[socket.socket]:
        if os.name != "posix":
            raise NotRunningError
        with socket.socket(socket.AF_UNIX) as channel:
            try:
                with address_of(self.places.socket) as address:
                    channel.connect(address)
            except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
                raise NotRunningError from None
            except PermissionError:
                raise FacelatchError(
                    f"this user may not open {self.places.socket}. Join the door's group "
                    "(sudo adduser $USER facelatch) and log in again, or use sudo."
                ) from None
            yield channel


def _line(envelope: Envelope[Request]) -> bytes:
    try:
        return msgspec.json.encode(envelope) + b"\n"
    except UnicodeEncodeError:
        raise FacelatchError("that text is not UTF-8. Check the terminal's encoding.") from None
