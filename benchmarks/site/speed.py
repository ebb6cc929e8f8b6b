"""How soon a change reaches the doors, and what a site costs a door in memory."""

import queue
import statistics
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.site.staging import all_confirmed, spare_address, stage
from edge.domain.edits import Edit
from edge.domain.people import Standing
from edge.interfaces.client.connection import Client
from edge.service.messages.people import EditMany, SetStanding, SetStandingOfMany
from edge.service.messages.site import DoorInvitation, InviteDoor
from edge.store.templates import TemplateStore
from edge.system.places import Places
from tests.rig.board import Board, wait_until

_PATIENCE_SECONDS = 180
_NAMES_IN_A_REQUEST = 2500


class _Doors:
    """The processes of `benchmarks.site.doors`."""

    def __init__(self, states: list[Path], stack: ExitStack, processes: int = 1) -> None:
        self._lines: queue.Queue[list[str]] = queue.Queue()
        self._processes = [
            subprocess.Popen(
                [sys.executable, "-m", "benchmarks.site.doors", *states[first::processes]],
                stdout=subprocess.PIPE,
                text=True,
            )
            for first in range(processes)
        ]
        stack.callback(self.stop)
        for process in self._processes:
            threading.Thread(target=self._read, args=(process,), daemon=True).start()

    def next(self, kind: str) -> tuple[str, int, float]:
        while (line := self._lines.get(timeout=_PATIENCE_SECONDS))[0] != kind:
            pass
        return line[1], int(line[2]), float(line[3])

    def forget_the_past(self) -> None:
        self._lines = queue.Queue()

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()

    def _read(self, process: subprocess.Popen[str]) -> None:
        for line in process.stdout or ():
            self._lines.put(line.split())


def _start_hub(folder: Path, stack: ExitStack) -> Client:
    board = Board(folder)
    stack.callback(board.switch_off)
    board.start()
    wait_until(board.places.socket.exists)
    return Client(board.places, only_running=True)


def revocation(folder: Path, stack: ExitStack, count: int = 100) -> None:
    states = [folder / f"door{number}" for number in range(count)]
    ids = stage(folder / "state", spare_address(), states, 1000, faces=False)
    hub, doors = _start_hub(folder, stack), _Doors(states, stack, processes=2)
    for _ in states:
        doors.next("rules")
    slowest, confirmed = [], []
    for person_id in ids[:10]:
        wait_until(all_confirmed(hub))
        time.sleep(1)
        doors.forget_the_past()
        start = time.monotonic()
        hub.ask(SetStanding(person_id, Standing.REVOKED))
        times = {name: at for name, _, at in (doors.next("rules") for _ in states)}
        assert len(times) == count
        slowest.append(max(times.values()) - start)
        wait_until(all_confirmed(hub))
        confirmed.append(time.monotonic() - start)
    for label, values in (("in force at the slowest", slowest), ("confirmed by all", confirmed)):
        median = statistics.median(values)
        print(f"A revocation, {count} doors, {label}: {median:.2f} s, at most {max(values):.2f} s")


def joining(folder: Path, stack: ExitStack, count: int = 20_000) -> None:
    ids = stage(folder / "state", spare_address(), [], count, faces=True)
    hub, state = _start_hub(folder, stack), folder / "door"
    code = hub.ask(InviteDoor("new", everyone=True), DoorInvitation).code
    time.sleep(5)
    start = time.monotonic()
    command = [sys.executable, "-m", "edge", "site", "join", "-", "--state", str(state)]
    subprocess.run(command, input=code, text=True, check=True, stdout=subprocess.DEVNULL)
    doors = _Doors([state], stack)
    people_at = doors.next("rules")[2]
    faces_at = doors.next("faces")[2]
    assert len(TemplateStore(state).owners(None)) == count
    print(
        f"A new door, {count:,} people: cards {people_at - start:.1f} s, "
        f"faces {faces_at - start:.1f} s"
    )
    wait_until(all_confirmed(hub))
    doors.stop()
    half = ids[: count // 2]
    for first in range(0, len(half), _NAMES_IN_A_REQUEST):
        names = tuple(half[first : first + _NAMES_IN_A_REQUEST])
        revoke = SetStandingOfMany(names, standing=Standing.REVOKED)
        hub.ask(EditMany(names, edit=Edit(ends="2099-01-01")) if first else revoke)
    time.sleep(5)
    doors = _Doors([state], stack)
    start = doors.next("started")[2]
    in_force = doors.next("rules")[2] - start
    wait_until(all_confirmed(hub))
    print(
        f"{len(half):,} missed changes: in force {in_force:.1f} s, "
        f"confirmed {time.monotonic() - start:.1f} s"
    )
    assert Places.of(state).bundle.exists()


def memory(folder: Path, stack: ExitStack, count: int = 200) -> None:
    """Proportional set sizes, of the control process and the remote process together."""
    boards = [Board(folder / name) for name in ("site", "site with page", "alone", "with page")]
    stage(
        folder / "state", spare_address(), [board.state for board in boards[:2]], count, faces=False
    )
    hub = _start_hub(folder, stack)
    sizes = []
    for board, has_page in zip(boards, (False, True, False, True), strict=True):
        board.folder.mkdir(exist_ok=True)
        stack.callback(board.switch_off)
        page = f'[web]\nlisten = "{spare_address()}"\n' if has_page else ""
        board.wire(parts=f"[exit_button]\npin = 5\n{page}")
        pid = board.start().process.pid
        time.sleep(6)
        found = subprocess.run(["pgrep", "-P", str(pid), "-f", "remote"], capture_output=True)
        sizes.append(sum(map(_megabytes, (pid, *map(int, found.stdout.split())))))
    assert all_confirmed(hub)()
    print(
        f"Added memory: {sizes[1] - sizes[3]:.0f} MB with the page, "
        f"{sizes[0] - sizes[2]:.0f} without"
    )


def _megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
