"""SIGKILL at random moments, for a process that does nothing but write a door's files.

It forks, so run it in a process without threads: `python -m benchmarks.soak.kills FOLDER KILLS`.
"""

import itertools
import json
import os
import random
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

from msgspec.structs import replace

from edge.domain.changes import Actor
from edge.domain.edits import Edit
from edge.domain.events import Deny
from edge.recognition.bundle.archive import model_tag, read_archive, read_manifest, write_archive
from edge.service.context import Caller, Context
from edge.service.dispatch import carry_out
from edge.service.face_jobs import MODEL_FILE, Rebuild
from edge.service.messages.base import Request
from edge.service.messages.imports import Install
from edge.service.messages.people import EditPerson
from edge.service.model_change import Compare
from edge.store.entries import Query
from edge.store.journal import Journal
from edge.store.ownership import own_state
from edge.store.rules import RulesStore
from edge.store.rules_file import read_copy
from edge.store.templates import TemplateStore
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
        with mock.patch("edge.system.processes.call", _work), own_state(places.state):
            door = Context(places, Config())
            for number in itertools.count(first):
                began = time.monotonic()
                _write(door, _Write(number))
                os.write(acknowledgements, b"%d %f\n" % (number, time.monotonic() - began))
    except BaseException:  # noqa: BLE001 - a fork must never return into its parent's code
        traceback.print_exc()
    os._exit(1)


def _work(_module: str, job: Rebuild | Compare, *_: object) -> object:
    """Proving that a bundle runs takes a second, in which none of the door's files is written."""
    if isinstance(job, Compare):
        return dict.fromkeys(job.face_ids, True)
    manifest, members = read_archive(job.bundle)
    write_archive(model := job.folder / MODEL_FILE, replace(manifest, people=()), members)
    templates = ((face, owner, members["number"]) for face, owner in job.owners.items())
    TemplateStore(job.folder).add(model_tag(read_manifest(model)), templates)
    return list(job.owners)


def _write(door: Context, write: _Write) -> None:
    if write.kind == "journal":
        door.writer.record(Deny(str(write.number)))
        assert door.writer.flush(30)
        return
    upload = door.places.state.parent / "upload.bundle"
    request: Request = EditPerson(_RESIDENT, Edit(consent=str(write.number)))
    if write.kind == "bundle":
        members = {"filling": bytes(_FILLING), "number": b"%d" % write.number}
        write_archive(upload, manifest_of(person=_RESIDENT), members)
        request = Install(upload.name)
    with upload.open("a+b") as file:
        carry_out(door, Caller(Actor("soak"), time.monotonic(), file), request)


def _surviving(places: Places, done: list[_Write]) -> dict[str, int | None]:
    """The newest write of each kind, once each file has proved whole."""
    assert all(read_copy(places.state / name) for name in ("rules.a", "rules.b"))
    resident = RulesStore(places).load().people.find(_RESIDENT)
    assert resident.face
    assert resident.face.approved
    manifest, members = read_archive(places.bundle)
    templates = dict(TemplateStore(places.state).vectors(model_tag(manifest)))
    assert templates[resident.face.id] == members["number"]
    assert resident.consent
    entries = Journal(places.journal, Config().journal).read(Query(kinds=("deny",), limit=5000))
    logged = [int(entry.reason) for entry in entries]
    assert {write.number for write in done if write.kind == "journal"} <= set(logged)
    with closing(sqlite3.connect(places.journal)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return {
        "rules": int(resident.consent.note),
        "journal": logged[-1],
        "bundle": int(members["number"]),
    }


if __name__ == "__main__":
    print(json.dumps(kill_writers(Path(sys.argv[1]), int(sys.argv[2]))))
