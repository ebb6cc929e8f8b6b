"""The hub's nats-server. Under systemd it has a unit of its own; elsewhere it is a child."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from edge.domain.site_records import Hub
from edge.store.broker_files import pid_file, settings_file, write_broker_files
from edge.system import processes
from edge.system.errors import FacelatchError
from edge.system.places import SERVICE_STATE

# It ends when its standard input closes, which is however this process ends.
_UNTIL_ORPHANED = 'umask 077; exec 3<&0; (read -r _ <&3; kill $$) & exec "$@"'


def find_server() -> str:
    """Debian keeps it in a folder that is not on every user's PATH."""
    if program := shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin"):
        return program
    raise FacelatchError("a hub needs nats-server: sudo apt install nats-server.")


class Broker:
    def __init__(self, state: Path) -> None:
        self._state = state
        self._child: subprocess.Popen[bytes] | None = None

    def keep(self, hub: Hub) -> None:
        """Running, and with a user for each door and no other."""
        changed = write_broker_files(self._state, hub)
        has_unit = self._state == SERVICE_STATE and "INVOCATION_ID" in os.environ
        if not has_unit and (self._child is None or self._child.poll() is not None):
            self._start()
        elif changed:
            self._reload()

    def _start(self) -> None:
        program = find_server()
        if self._child:
            self._child.communicate()
        pid_file(self._state).unlink(missing_ok=True)
        command = (
            "sh",
            "-c",
            _UNTIL_ORPHANED,
            "sh",
            program,
            "-c",
            str(settings_file(self._state)),
        )
        self._child = processes.start(command, quiet=True)

    def _reload(self) -> None:
        with suppress(OSError, ValueError):
            pid = int(pid_file(self._state).read_text())
            # After a reboot the number may be another program's.
            if self._child or Path(f"/proc/{pid}/comm").read_text() == "nats-server\n":
                os.kill(pid, signal.SIGHUP)
