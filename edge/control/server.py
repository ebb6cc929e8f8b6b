"""The control socket. Whoever can open it is the owner, so only the daemon's group may."""

import os
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from edge.system.sockets import address_of

Answerer = Callable[[bytes, IO[bytes] | None, str], Iterable[bytes]]

_FIRST_READ = 1 << 16
_LONGEST_REQUEST = 1 << 20
_PATIENCE_SECONDS = 10
_MOST_CLIENTS = 32
_RETRY_SECONDS = 0.2


@contextmanager
def serving(path: Path, answer: Answerer) -> Iterator[None]:
    """The caller owns the state directory, so a socket that is already there is a dead one."""
    if sys.platform == "win32":
        raise OSError("Windows has no Unix sockets")
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        with address_of(path) as address:
            listener.bind(address)
        path.chmod(0o660)  # before listening, so nobody else has ever connected
        listener.listen(128)
        threading.Thread(
            target=_accept, args=(listener, answer), name="socket", daemon=True
        ).start()
        try:
            yield
        finally:
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
                path.unlink()


def _accept(listener: socket.socket, answer: Answerer) -> None:
    seats = threading.Semaphore(_MOST_CLIENTS)

    def serve(channel: socket.socket) -> None:
        try:
            with channel, suppress(OSError):  # a client that has left needs no answer
                _serve(channel, answer)
        finally:
            seats.release()

    while seats.acquire() and listener.fileno() >= 0:
        try:
            threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()
        except (OSError, RuntimeError):  # shut, or out of descriptors or threads for now
            seats.release()
            time.sleep(_RETRY_SECONDS)


def _serve(channel: socket.socket, answer: Answerer) -> None:
    channel.settimeout(_PATIENCE_SECONDS)
    line, descriptors, _, _ = socket.recv_fds(channel, _FIRST_READ, 1)
    with ExitStack() as stack:
        files = [stack.enter_context(_file(descriptor)) for descriptor in descriptors]
        if not line.endswith(b"\n"):
            line += stack.enter_context(channel.makefile("rb")).readline(_LONGEST_REQUEST)
        reply = answer(line, files[0] if files else None, _user(channel))
    with channel.makefile("wb") as replies:
        replies.writelines(reply)


def _file(descriptor: int) -> IO[bytes]:
    import fcntl

    os.set_inheritable(descriptor, False)
    readable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_WRONLY
    return os.fdopen(descriptor, "rb" if readable else "wb")


def _user(channel: socket.socket) -> str:
    if sys.platform != "linux":
        return "owner"
    import pwd

    _, uid, _ = struct.unpack("iII", channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"user {uid}"
