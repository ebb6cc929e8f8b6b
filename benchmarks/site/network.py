"""A switch and its hosts, each in a network namespace of its own."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tests.rig.board import Board

_PREFIX = f"facelatch-{os.getpid()}"
_SWITCH = f"{_PREFIX}-switch"


def _ip(line: str) -> None:
    subprocess.run(["ip", *line.split()], check=True)


def _add_namespace(name: str, stack: ExitStack) -> None:
    _ip(f"netns add {name}")
    stack.callback(_ip, f"netns delete {name}")


def make_switch(stack: ExitStack) -> None:
    _add_namespace(_SWITCH, stack)
    _ip(f"-n {_SWITCH} link add switch up type bridge")


class Host(Board):
    def __init__(self, folder: Path, number: int, stack: ExitStack) -> None:
        folder.mkdir()
        super().__init__(folder)
        self._namespace, self._port = f"{_PREFIX}-{number}", f"port{number}"
        self.address, self.is_plugged = f"192.0.2.{number}", False
        _add_namespace(self._namespace, stack)
        stack.callback(self.switch_off)
        _ip(
            f"-n {_SWITCH} link add {self._port} up type veth peer name lan netns {self._namespace}"
        )
        for line in ("link set lo up", "link set lan up", f"address add {self.address}/24 dev lan"):
            _ip(f"-n {self._namespace} {line}")
        self.plug(True)

    def plug(self, plugged: bool) -> None:
        """Unplugged, its link stays up and its packets vanish, as behind a failed switch."""
        _ip(f"-n {_SWITCH} link set {self._port} {'master switch' if plugged else 'nomaster'}")
        self.is_plugged = plugged

    def python(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        command = ["ip", "netns", "exec", self._namespace, sys.executable, *map(str, arguments)]
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, env=self.environment, cwd=self.folder, stdout=pipe, text=True, process_group=0
        )
        self._processes.append(process)
        return process
