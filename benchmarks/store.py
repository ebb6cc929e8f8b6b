"""What a change costs a door of 20,000 people: `python -m benchmarks.store [PEOPLE]`. Linux only.

A real daemon runs on stand-in pins, with no camera. Bytes are the kernel's count of what the
control process sent to the disk, so TMPDIR must be on a disk. A stall is how much longer than its
usual period the loop went without reading the exit button.
"""

import random
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgspec

from benchmarks.soak.journal import fill, history
from edge.domain.credentials import card_of
from edge.domain.edits import Edit
from edge.domain.imports.review import APPROVE_ALL
from edge.domain.names import new_person_id
from edge.domain.people import Person, Roster, Standing, Version
from edge.domain.rules import Rules
from edge.domain.schedule import parse_schedule
from edge.hardware.switches import POLL_SECONDS
from edge.interfaces.client.backups import restore_backup
from edge.interfaces.client.piping import piped
from edge.service.messages.base import Request
from edge.service.messages.groups import EditGroup
from edge.service.messages.imports import Restore, WriteBackup
from edge.service.messages.people import (
    EditMany,
    EditPerson,
    Listing,
    ListPeople,
    Rename,
    SetStanding,
)
from edge.store.journal import Journal
from edge.store.rules import RulesStore
from edge.system.places import Places
from edge.system.settings.config import JournalConfig
from tests.rig.board import Board, Daemon
from tests.rig.porch import Porch

_TIMES = 40
_ENTRIES = 20_000
_MANY, _NAMES_IN_A_REQUEST = 5000, 2500
# Runs the door, and on SIGALRM prints the longest gap between readings of the switches.
_WATCHED = """
import signal, sys, time
from edge.__main__ import main
from edge.hardware.switches import Switches
read, last, longest = Switches.changes, time.monotonic(), 0.0
def timed(self, now):
    global last, longest
    last, longest = now, max(longest, now - last)
    return read(self, now)
def report(*_):
    global longest
    print(longest, file=sys.stderr, flush=True)
    longest = 0.0
Switches.changes = timed
signal.signal(signal.SIGALRM, report)
main()
"""


def _start(stack: ExitStack, count: int, *options: str) -> Porch:
    # The stand-in pins are files, which must neither wait for the disk nor count as written to it.
    board = Board(Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))))
    board.state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    board.places = Places.of(board.state)
    stack.callback(board.switch_off)
    porch = Porch(board, pulse=0.1)
    if not options:
        board.set_clock(0, synchronised=True)
    if count:
        rules, hours = Rules(generation=1), parse_schedule("daily 00:00-24:00")
        version = Version(rules.door, 1)
        people = Roster(
            Person(new_person_id(), name, schedule=hours, cards=(card_of(n),), version=version)
            for n in range(1, count + 1)
            for name in [f"Member {random.random():.12f}"]
        )
        RulesStore(board.places).rewrite(msgspec.structs.replace(rules, people=people))
        path = board.places.journal
        ids = list(people)
        entries = (
            msgspec.structs.replace(entry, person=entry.person and random.choice(ids))
            for entry in history(_ENTRIES, time.time())
        )
        fill(Journal(path, JournalConfig()), entries, path)
    arguments = "run", "--json", "--state", board.state, *options
    porch.daemon = Daemon(board.python("-c", _WATCHED, *arguments))
    porch.daemon.expect("fault")
    time.sleep(3)  # the first check of both copies
    return porch


def _measure(porch: Porch, label: str, actions: list[Callable[[], object]]) -> None:
    process = porch.daemon.process

    def written() -> int:
        lines = Path(f"/proc/{process.pid}/io").read_text().splitlines()
        return int(dict(line.split(": ") for line in lines)["write_bytes"])

    def stall() -> float:
        process.send_signal(signal.SIGALRM)
        assert process.stderr
        return max(0, float(process.stderr.readline()) - POLL_SECONDS)

    sizes, stalls = [], []
    for action in actions:
        stall()
        before = written()
        action()
        sizes.append((written() - before) / 1000)
        stalls.append(1000 * stall())
    figures = (f"{f(values):,.1f}" for values in (sizes, stalls) for f in (statistics.median, max))
    print(f"| {label} | {len(actions)} | {' | '.join(figures)} |", flush=True)


def main(count: int) -> None:
    print("| | Times | KB, median | KB, most | Stall in ms, median | Stall in ms, most |")
    with ExitStack() as stack:
        wired = _start(stack, count)
        _measure(wired, "An opening", [partial(_open, wired, count)] * _TIMES)
        wired.board.switch_off()
        # The stand-ins for lgpio and the clock make system calls that would pass for stalls.
        porch = _start(stack, count - _TIMES, "--mock-gpio")
        ask = porch.owner.ask
        everyone = ask(ListPeople(), list[Listing])
        chosen = [person.id for person in random.sample(everyone, _TIMES)]
        _measure(porch, "Idle", [partial(time.sleep, 0.1)] * _TIMES)
        edits: dict[str, Callable[[str], Request]] = {
            "Add someone": lambda who: EditPerson(f"New {who}", Edit(), new=True),
            "Change hours": lambda who: EditPerson(who, Edit("mon-fri 08:00-18:00")),
            "Rename": lambda who: Rename(who, f"Renamed {who}"),
            "Revoke": lambda who: SetStanding(who, Standing.REVOKED),
        }
        for label, request in edits.items():
            _measure(porch, label, [partial(ask, request(who)) for who in chosen])
        many = tuple(person.id for person in everyone[: min(_MANY, count)])
        hours = (Edit(f"mon 08:00-{hour}:00") for hour in range(10, 15))
        ask(EditGroup("many", new=True))
        for start in range(0, len(many), _NAMES_IN_A_REQUEST):
            names = many[start : start + _NAMES_IN_A_REQUEST]
            ask(EditMany(names=names, edit=Edit(add_groups=("many",))))
        changes = [partial(ask, EditMany(group="many", edit=edit)) for edit in hours]
        _measure(porch, f"Change hours of {len(many):,}", [*changes])
        with piped(porch.owner, WriteBackup(), None, outgoing=False) as (pipe, _):
            backup = [pipe.read()]
        restore = Restore(approval=APPROVE_ALL)
        _measure(porch, "Restore", [partial(restore_backup, porch.owner, backup, restore)] * 5)
        new = _start(stack, 0, "--mock-gpio")
        _measure(new, "Restore, new card", [partial(restore_backup, new.owner, backup, restore)])


def _open(porch: Porch, count: int) -> None:
    porch.enter(random.randint(1, count))
    time.sleep(0.1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
