"""A hub and two doors on one computer: real processes and a real broker, with pretend relays."""

import shlex
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from edge.interfaces.client.connection import Client
from edge.interfaces.site.broker import find_server
from edge.service.messages.site import GetSite, SiteStatus
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.processes import module_command, start

_PATIENCE_SECONDS = 60


class _Stage:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder = folder
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        stack.callback(self._stop_all)

    def say(self, where: str, line: str, typed: str = "", *, shown: bool = True) -> str:
        print(f"\n{where}$ facelatch {line}", flush=True)
        command = (
            *module_command("edge"),
            *shlex.split(line),
            "--state",
            str(self._folder / where),
        )
        done = subprocess.run(command, input=typed, capture_output=True, text=True)
        if done.returncode:
            raise FacelatchError(done.stderr.strip().removeprefix("facelatch: "))
        print(done.stdout.rstrip() if shown else "(a code)", flush=True)
        return done.stdout

    def start(self, name: str, *options: str) -> None:
        command = (*module_command("edge"), "run", "--state", str(self._folder / name), *options)
        self._running[name] = start(command, quiet=True)

    def stop(self, name: str) -> None:
        process = self._running.pop(name)
        process.terminate()
        process.communicate()

    def _stop_all(self) -> None:
        for name in list(self._running):
            self.stop(name)

    def wait_for(self, condition: Callable[[SiteStatus], bool]) -> None:
        hub = Client(Places.of(self._folder / "hub"), only_running=True)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(FacelatchError):
                if condition(hub.ask(GetSite(), SiteStatus)):
                    return
            time.sleep(0.1)
        raise FacelatchError("the demo's doors did not reach their hub.")


def run_demo() -> None:
    find_server()
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    def all_confirmed(site: SiteStatus) -> bool:
        return all(door.confirmed for door in site.doors)

    with ExitStack() as stack:
        stage = _Stage(Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        print(
            "# These doors have no camera, so they use cards, and report that they have no bundle."
        )
        stage.say("hub", f"site create --listen 127.0.0.1:{port}")
        stage.say("hub", "groups add Makers --door workshop")
        stage.say("hub", "people add Member-1 --card 1:100 --group Makers")
        stage.say("hub", "people add Member-2 --card 1:200")
        stage.start("hub")
        stage.wait_for(all_confirmed)
        for name, option in (("front", " --everyone"), ("workshop", "")):
            code = stage.say("hub", f"site invite {name}{option}", shown=False)
            stage.say(name, "site join -", code)
            stage.start(name, "--mock-gpio")
        stage.wait_for(all_confirmed)
        print("\n# The workshop has only the people whose group names it.")
        stage.say("front", "people list")
        stage.say("workshop", "people list")
        stage.say("hub", "site unlock front")
        print("\n# The workshop's door is switched off, and misses a revocation.")
        stage.stop("workshop")
        stage.say("hub", "people revoke Member-1")
        stage.say("hub", "site status")
        print("\n# It is switched on again, and catches up.")
        stage.start("workshop", "--mock-gpio")
        stage.wait_for(all_confirmed)
        stage.say("workshop", "people list")
        stage.say("hub", "log --kind unlock --kind change")
