"""Starting child processes: the package's own modules, and the system's programs."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, NoReturn, TypeVar

import msgspec

from edge.system.at_rest import keyring
from edge.system.errors import Answer, ErrorReport, FacelatchError

Message = TypeVar("Message")


def module_command(module: str) -> tuple[str, ...]:
    # -P: a folder called `edge` in the working directory must not stand in for the program.
    return sys.executable, "-P", "-m", module


def start(command: Sequence[str], *, quiet: bool = False) -> subprocess.Popen[bytes]:
    """Its job goes down a pipe, because any user can read a command line.

    In a group of its own it is out of reach of Ctrl-C, and is hung up on if orphaned while stopped.
    """
    pipe, errors = subprocess.PIPE, subprocess.DEVNULL if quiet else None
    descriptors, variables = keyring.for_child() if command[0] == sys.executable else ([], {})
    return subprocess.Popen(
        command,
        stdin=pipe,
        stdout=pipe,
        stderr=errors,
        process_group=0,
        pass_fds=descriptors,
        env=os.environ | variables,
    )


def call(module: str, job: object, kind: type[Message], seconds: float) -> Message:
    """Run one job in a module that calls `serve_one`. Its errors are raised again here."""
    child = start(module_command(module), quiet=True)
    try:
        answer = msgspec.json.decode(child.communicate(to_line(job), seconds)[0], type=Answer)
    except subprocess.TimeoutExpired:
        raise FacelatchError(f"it hung for {seconds:g} s. Reboot, and try again.") from None
    except msgspec.DecodeError:
        raise FacelatchError(
            f"it crashed with status {child.returncode}. Check the free memory, or install again."
        ) from None
    finally:
        child.kill()  # and no wait: a camera can hold a process in the kernel for good
    result: Message = answer.unwrap(kind)
    return result


def serve_one(kind: Any, handle: Callable[[Any], object]) -> NoReturn:
    """The child's side of `call`."""
    pipe = take_standard_output()
    try:
        answer = Answer(msgspec.Raw(msgspec.json.encode(handle(read_job(kind)))))
    except Exception as error:  # noqa: BLE001 - whatever it is, the parent must hear of it
        answer = Answer(error=ErrorReport.of(as_one_line(error)))
    pipe.write(to_line(answer))
    pipe.flush()
    os._exit(0)  # an orderly exit would close the camera, which can hang for good


def take_standard_output() -> IO[bytes]:
    """For a child's messages alone: what a native library prints goes to standard error."""
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return pipe


def read_job(kind: type[Message]) -> Message:
    return msgspec.json.decode(sys.stdin.buffer.readline(), type=kind, dec_hook=_decode_path)


def to_line(message: object) -> bytes:
    return msgspec.json.encode(message, enc_hook=_encode_path) + b"\n"


def as_one_line(error: Exception) -> FacelatchError:
    if isinstance(error, FacelatchError):
        return error
    return FacelatchError(" ".join(f"{type(error).__name__}: {error}".split()))


def output_of(*command: str) -> str:
    """What one of the system's programs prints. Empty if it is missing or hangs."""
    # Given the socket, a systemd tool would report its own errors as the door's.
    environment = {key: value for key, value in os.environ.items() if key != "NOTIFY_SOCKET"}
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=5, env=environment
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()


def _encode_path(path: Path) -> str:
    """A path need not be UTF-8."""
    return os.fsencode(path).hex()


def _decode_path(_kind: type, text: str) -> Path:
    return Path(os.fsdecode(bytes.fromhex(text)))
