"""Stopping the service for setup, from a process that starts it again even if setup is killed."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from edge.hardware.host import service_error

# The system closes the script's input when setup dies, however that happens. A kill may have come
# in the relay test, so the failsafe runs first.
_SCRIPT = """
trap '' HUP INT QUIT PIPE
tell() { [ -z "$UNIT" ] || systemctl --no-ask-password "$1" "$UNIT" </dev/null >/dev/null; }
tell stop || exit
echo stopped
read -r farewell || "$PYTHON" -P -m edge.control.failsafe "$STATE"
tell start
"""


@contextmanager
def guarded(state: Path, *, stop_service: bool) -> Iterator[None]:
    # Not as arguments: `pkill -f facelatch` would then kill the guard along with setup.
    names = {"UNIT": "facelatch" if stop_service else "", "PYTHON": sys.executable}
    guard = subprocess.Popen(
        ["sh", "-c", _SCRIPT],
        env={**os.environ, **names, "STATE": str(state)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # out of reach of Ctrl-C and of a dropped SSH connection
    )
    stopped = cast(IO[bytes], guard.stdout).readline()
    try:
        if not stopped:
            raise service_error("stop")
        yield
    finally:
        with suppress(BrokenPipeError):
            guard.communicate(b"done\n")
        if stopped and stop_service and guard.wait():
            raise service_error("start")
