"""The hub's nats-server. Under systemd it has a unit of its own; elsewhere it is a child."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from edge.domain.site_records import Hub
from edge.store.broker_files import pid_file, settings_file, write_broker_files
from edge.system import processes
from edge.system.errors import FacelatchError, InstallerError
from edge.system.places import SERVICE_STATE

# It ends when its standard input closes, which is however this process ends.
_UNTIL_ORPHANED = 'umask 077; exec 3<&0; (read -r _ <&3; kill $$) & exec "$@"'
_UNIT = Path("/etc/systemd/system/facelatch-broker.path")


def find_server() -> str:
    """Debian keeps it in a folder that is not on every user's PATH."""
    if program := shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin"):
        return program
    raise FacelatchError("a hub needs nats-server: sudo apt install nats-server.")


class Broker:
    def __init__(self, state: Path) -> None:
        self._state = state
        self._has_unit = state == SERVICE_STATE and "INVOCATION_ID" in os.environ
        self._child: subprocess.Popen[bytes] | None = None
        self._written: Hub | None = None
        self._is_behind = True
        """It may have read earlier settings. One that is starting cannot be told so yet."""

    def keep(self, hub: Hub, *, check_files: bool = False) -> None:
        """Running, and with a user for each door and no other."""
        if check_files or hub is not self._written:
            self._is_behind |= write_broker_files(self._state, hub)
            self._written = hub
        if self._has_unit and not _UNIT.exists():
            raise InstallerError("this hub has no broker yet.", "Run: sudo facelatch-installer hub")
        if not self._has_unit and (self._child is None or self._child.poll() is not None):
            self._start(hub.listen)
        elif self._is_behind:
            self._reload()

    def close(self) -> None:
        if self._child:
            self._child.communicate()
        self._child = None

    def _start(self, listen: str) -> None:
        program = find_server()
        self.close()
        _check_is_free(listen)
        pid_file(self._state).unlink(missing_ok=True)
        server = program, "-c", str(settings_file(self._state))
        self._child = processes.start(("sh", "-c", _UNTIL_ORPHANED, "sh", *server), quiet=True)
        self._is_behind = False

    def _reload(self) -> None:
        with suppress(OSError, ValueError):
            pid = int(pid_file(self._state).read_text())
            # After a reboot the number may be another program's.
            if self._child or Path(f"/proc/{pid}/comm").read_text() == "nats-server\n":
                os.kill(pid, signal.SIGHUP)
                self._is_behind = False


def _check_is_free(listen: str) -> None:
    """The server would exit, and the hub would dial whatever has its port."""
    host, _, port = listen.rpartition(":")
    try:
        family, *_, address = socket.getaddrinfo(host.strip("[]"), port)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise FacelatchError(f"the hub cannot listen at {listen}: {cause}.") from None
