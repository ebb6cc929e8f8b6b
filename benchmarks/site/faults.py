"""Random kills and partitions of a hub, its broker and three doors, amid edits and openings.

The first door is never killed, so that its relay can be timed throughout.
"""

import os
import random
import shutil
import signal
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path

from benchmarks.site.network import Host, make_switch
from benchmarks.site.staging import all_confirmed, stage
from edge.domain.people import Standing
from edge.interfaces.client.connection import Client
from edge.service.messages.door import UnlockOnce
from edge.service.messages.history import Log, ReadLog
from edge.service.messages.people import SetStanding
from edge.store.broker_files import broker_folder, pid_file
from edge.store.entries import PAGE, Entry, Query
from edge.store.rules import RulesStore
from edge.system.errors import FacelatchError
from tests.rig.board import wait_until

_PULSE_SECONDS = 0.1
_BETWEEN_SECONDS = (0.1, 0.5)
_WEIGHTS = {
    "partition": 6,
    "door killed": 3,
    "hub killed": 1,
    "broker killed": 1,
    "broker wiped": 0.3,
}


def run(folder: Path, stack: ExitStack, count: int = 1000) -> None:
    make_switch(stack)
    hub, *doors = hosts = [Host(folder / str(n), n, stack) for n in range(1, 5)]
    ids = stage(hub.state, f"{hub.address}:4222", [door.state for door in doors], 200, faces=False)
    for door in doors:
        door.wire(pulse=_PULSE_SECONDS)
    daemons = {host: host.start() for host in hosts}
    wait_until(all_confirmed(_client(hub)))
    chance, done = random.Random(0), Counter[str]()
    while sum(done[kind] for kind in _WEIGHTS) < count:
        [kind] = chance.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
        if kind == "partition":
            chance.choice(hosts).plug(False)
        elif kind.startswith("broker"):
            if not _kill_broker(hub, wipe=kind == "broker wiped"):
                continue
        else:
            host = hub if kind == "hub killed" else chance.choice(doors[1:])
            daemons[host].process.kill()
            daemons[host].process.wait()
            daemons[host] = host.start()
        done[kind] += 1
        with suppress(FacelatchError):
            standing = chance.choice([Standing.ALLOWED, Standing.SUSPENDED])
            _client(hub).ask(SetStanding(chance.choice(ids), standing))
            done["edits"] += 1
        for door in doors:
            with suppress(FacelatchError):
                _client(door).ask(UnlockOnce())
        time.sleep(chance.uniform(*_BETWEEN_SECONDS) + _PULSE_SECONDS)
        for host in hosts:
            if not host.is_plugged and chance.random() < 0.4:
                host.plug(True)
    under_way = len(_journal(hub, None))
    for host in hosts:
        host.plug(True)
    print(", ".join(f"{kind}: {number}" for kind, number in done.items()))
    _check(hub, doors, under_way)


def _check(hub: Host, doors: list[Host], under_way: int) -> None:
    start = time.monotonic()
    wait_until(all_confirmed(_client(hub)))
    rosters = [dict(RulesStore(host.places).load().people) for host in (hub, *doors)]
    equal = sum(roster == rosters[0] for roster in rosters[1:])
    print(
        f"Doors equal to the hub: {equal} of {len(doors)}, after {time.monotonic() - start:.1f} s"
    )
    time.sleep(12)
    lost = doubled = total = 0
    for number, door in enumerate(doors):
        own = Counter(
            (e.time, e.event, e.reason) for e in _journal(door, None) if e.time < time.time() - 5
        )
        at_hub = Counter((e.time, e.event, e.reason) for e in _journal(hub, f"door-{number}"))
        total, lost = total + own.total(), lost + (own - at_hub).total()
        doubled += at_hub.total() - len(at_hub)
    print(f"Entries: {total:,}; lost {lost}; doubled {doubled}; at the hub meanwhile {under_way:,}")
    changes = doors[0].changes()
    pulses = pairwise(changes)
    late = sorted(off[0] - on[0] - _PULSE_SECONDS for on, off in pulses if on[1] == 1)
    print(f"The relay, in {len(late)} pulses: at most {1000 * late[-1]:.0f} ms late")


def _client(host: Host) -> Client:
    return Client(host.places, only_running=True)


def _kill_broker(hub: Host, *, wipe: bool) -> bool:
    with suppress(OSError, ValueError):
        pid = int(pid_file(hub.state).read_text())
        if Path(f"/proc/{pid}/comm").read_text() == "nats-server\n":
            os.kill(pid, signal.SIGKILL)
            if wipe:
                shutil.rmtree(broker_folder(hub.state) / "jetstream", ignore_errors=True)
            return True
    return False


def _journal(host: Host, door: str | None) -> list[Entry]:
    """With no `door`, all of it."""
    wait_until(lambda: _answers(host))
    found: list[Entry] = []
    while page := _read(host, found[-1].id or 0 if found else 0):
        found += page
    return [entry for entry in found if door in (None, entry.door)]


def _read(host: Host, after: int) -> list[Entry]:
    return _client(host).ask(ReadLog(Query(after=after, limit=PAGE)), Log).entries


def _answers(host: Host) -> bool:
    with suppress(FacelatchError):
        _read(host, 1 << 40)
        return True
    return False
