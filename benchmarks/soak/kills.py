"""SIGKILL at random moments, for a process that does nothing but write a door's files.

It forks, so run it in a process without threads: `python -m benchmarks.soak.kills FOLDER KILLS`.
"""

import itertools
import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
import traceback
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, NoReturn
from unittest import mock

import msgspec

from edge.domain.edits import Edit
from edge.domain.events import Deny
from edge.recognition.bundle.archive import read_archive, read_manifest, write_archive
from edge.service import messages
from edge.service.context import Records
from edge.service.dispatch import Office
from edge.service.refit import Refit, Refitted
from edge.store.entries import Query
from edge.store.journal import Journal
from edge.store.ownership import own_state
from edge.store.rules import Rulebook, decode_rules
from edge.system.places import Places
from edge.system.settings.config import Config
from tests.rig.board import Board, hollow_bundle, manifest_of

_KINDS = ("rules", "journal", "bundle")
_RESIDENT = "Ann"
_FILLING = 1 << 18


class _Write(NamedTuple):
    """Each stores its own number, so that what survives can be told apart."""

    number: int

    @property
    def kind(self) -> str:
        return _KINDS[self.number % len(_KINDS)]


def kill_writers(folder: Path, kills: int, seed: int = 0) -> Counter[str]:
    """Counts what was acknowledged and what was cut short. Raises if anything is lost or torn."""
    chance, board = random.Random(seed), Board(folder)
    board.install(hollow_bundle(folder / "first.bundle", person=_RESIDENT))
    counts: Counter[str] = Counter()
    stored: dict[str, int | None] = dict.fromkeys(_KINDS)
    seconds: dict[str, float] = {}
    first = 0
    for _ in range(kills):
        done = _run_and_kill(board.places, first, chance, seconds)
        cut = _Write(done[-1].number + 1)
        stored |= {write.kind: write.number for write in done}
        counts.update({"kills": 1, "acknowledged": len(done), f"during {cut.kind}": 1})
        found = _surviving(board.places, done)
        assert found in (stored, stored | {cut.kind: cut.number}), (found, stored, cut)
        stored, first = found, cut.number + 1
    return counts


def _run_and_kill(
    places: Places, first: int, chance: random.Random, seconds: dict[str, float]
) -> list[_Write]:
    """Aims at one kind of write, by the `seconds` that each took, or the slowest would take all."""
    target, share = chance.choice(_KINDS), chance.random()
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        _write_for_ever(places, first, writing)
    os.close(writing)
    done: list[_Write] = []
    with os.fdopen(reading) as pipe:
        try:
            for line in pipe:
                number, took = line.split()
                done.append(write := _Write(int(number)))
                seconds[write.kind] = float(took)
                if len(seconds) == len(_KINDS) and _Write(write.number + 1).kind == target:
                    time.sleep(share * seconds[target])
                    break
        finally:
            os.kill(child, signal.SIGKILL)
            status = os.waitpid(child, 0)[1]
        assert os.WIFSIGNALED(status), "the writer failed by itself"
        return done + [_Write(int(line.split()[0])) for line in pipe]


def _write_for_ever(places: Places, first: int, acknowledgements: int) -> NoReturn:
    try:
        with mock.patch("edge.service.bundles.refit", _copy), own_state(places.state):
            records = Records(places, Config())
            for number in itertools.count(first):
                began = time.monotonic()
                _write(records, _Write(number))
                os.write(acknowledgements, b"%d %f\n" % (number, time.monotonic() - began))
    except BaseException:  # noqa: BLE001 - a fork must never return into its parent's code
        traceback.print_exc()
    os._exit(1)


def _copy(job: Refit) -> Refitted:
    """Proving that a bundle runs takes a second, in which none of the door's files is written."""
    shutil.copyfile(job.source, job.target)
    return Refitted(read_manifest(job.target).people)


def _write(records: Records, write: _Write) -> None:
    if write.kind == "journal":
        records.scribe.record(Deny(str(write.number)))
        assert records.scribe.flush(30)
        return
    upload = records.places.state.parent / "upload.bundle"
    request: messages.Request = messages.EditPerson(_RESIDENT, Edit(consent=str(write.number)))
    if write.kind == "bundle":
        people = (_RESIDENT, str(write.number))
        manifest = msgspec.structs.replace(manifest_of(), people=people)
        write_archive(upload, manifest, {"filling": bytes(_FILLING)})
        request = messages.Install(upload.name)
    with upload.open("a+b") as file:
        file.seek(0)
        reply = Office(records).answer(
            msgspec.json.encode(messages.Envelope(request)), file, "soak"
        )
    assert msgspec.json.decode(reply, type=messages.Answer).error is None, reply


def _surviving(places: Places, done: list[_Write]) -> dict[str, int | None]:
    """The newest write of each kind, once each file has proved whole."""
    assert all(decode_rules((places.state / name).read_bytes()) for name in ("rules.a", "rules.b"))
    resident = Rulebook(places).load().people[_RESIDENT]
    assert resident.face == "allowed"
    assert resident.consent
    entries = Journal(places.journal, Config().journal).read(Query(kinds=("deny",), limit=5000))
    logged = [int(entry.reason) for entry in entries]
    assert {write.number for write in done if write.kind == "journal"} <= set(logged)
    with closing(sqlite3.connect(places.journal)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return {
        "rules": int(resident.consent.note),
        "journal": logged[-1],
        "bundle": int(read_archive(places.bundle)[0].people[-1]),
    }


if __name__ == "__main__":
    print(json.dumps(kill_writers(Path(sys.argv[1]), int(sys.argv[2]))))
