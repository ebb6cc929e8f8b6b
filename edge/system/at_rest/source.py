"""Reading the key from a file or from a command, either of which may hang."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import msgspec

from edge.system.at_rest.cipher import KeyMissingError
from edge.system.files import exists

PATIENCE_SECONDS = 10.0
_MOST_BYTES = 4096
# Loading a program from a missing stick can block `Popen`, and before Python 3.11.4 every thread
# with it. So one that is always there is started first. It reads none of the words.
_LAUNCHER = ("/bin/sh", "-c", 'exec "$@"', "sh")
_NOT_RUNNABLE = (126, 127)
_KILL_SECONDS = 0.1  # a dead stick can hold a process in the kernel for good


class KeyFile(msgspec.Struct, frozen=True, tag="file"):
    path: str

    def __str__(self) -> str:
        return f"the key file {self.path}"


class KeyCommand(msgspec.Struct, frozen=True, tag="command"):
    words: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"the key command {self.words[0]}"  # alarms quote this, and an argument may be secret
        )


KeySource = KeyFile | KeyCommand


def read_source(source: KeySource, state: Path, seconds: float = PATIENCE_SECONDS) -> bytes:
    """As the door's user. A file too is read by a child, which can be left behind if it hangs."""
    is_file = isinstance(source, KeyFile)
    words = ("cat", "--", source.path) if isinstance(source, KeyFile) else source.words
    try:
        status, output = _run(words, _becoming_owner_of(state), seconds)
    except subprocess.TimeoutExpired:
        raise KeyMissingError(f"{source} gave no answer in {seconds:g} s. Check it.") from None
    except OSError as error:
        raise KeyMissingError(f"cannot run {words[0]}: {error.strerror}. Check it.") from None
    if len(output) > _MOST_BYTES:
        raise KeyMissingError(f"{source} gives over {_MOST_BYTES} bytes, so it is no key.")
    if status in _NOT_RUNNABLE:
        raise KeyMissingError(f"cannot run {words[0]}. Check that the door's user can.")
    if status and is_file:
        raise KeyMissingError(
            f"cannot read {source}. Plug its stick in, and check that it is mounted and that the "
            "door's user may read it."
        )
    if status:
        raise KeyMissingError(
            f"{source} ended with status {status}. Run it as the door's user to see why."
        )
    return output


def _run(
    words: Sequence[str], prepare: Callable[[], None] | None, seconds: float
) -> tuple[int, bytes]:
    deadline, output = time.monotonic() + seconds, b""
    child = subprocess.Popen(
        (*_LAUNCHER, *words),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # it may quote the key, and would end in the system's log
        cwd="/",
        env={"PATH": os.environ.get("PATH", os.defpath)},  # much the same for each who runs it
        start_new_session=True,
        preexec_fn=prepare,
    )
    try:
        with cast(IO[bytes], child.stdout) as pipe:
            while len(output) <= _MOST_BYTES:
                left = max(0, deadline - time.monotonic())
                if not select.select([pipe], [], [], left)[0]:
                    raise subprocess.TimeoutExpired(words, seconds)
                if not (piece := os.read(pipe.fileno(), _MOST_BYTES)):
                    return child.wait(left), output
                output += piece
        return 0, output
    finally:
        if child.returncode is None:
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(child.pid, signal.SIGKILL)
                child.wait(_KILL_SECONDS)


def _becoming_owner_of(state: Path) -> Callable[[], None] | None:
    """The door's user can change which command is stored, so root must never run it."""
    if os.getuid() != 0 or not exists(state) or (owner := state.stat()).st_uid == 0:
        return None
    import grp
    import pwd

    groups = [owner.st_gid]
    with suppress(KeyError):
        groups = os.getgrouplist(pwd.getpwuid(owner.st_uid).pw_name, owner.st_gid)
        groups.append(grp.getgrnam("video").gr_gid)  # which the service has from its unit

    def become() -> None:
        os.seteuid(0)
        os.setgroups(groups)
        os.setgid(owner.st_gid)
        os.setuid(owner.st_uid)

    return become
