"""The fault matrix, on a real daemon.

Each fault is a generator in three steps: it gets ready; it breaks something; it checks what the
door says and does about that, and takes the cause away.
"""

import itertools
import os
import random
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.soak import card
from edge.domain.people import CLOCK_UNKNOWN, Standing
from edge.service.messages.people import SetStanding
from edge.store.rules import RulesStore
from edge.store.rules_file import read_copy
from edge.system.errors import FacelatchError
from tests.rig.board import Board, has_ended, wait_until
from tests.rig.porch import Porch

Steps = Iterator[None]
Fault = Callable[[Porch], Steps]

_RESIDENT, _VISITOR = 1, 2
_spare_cards = itertools.count(3)
_YEAR = 365 * 86_400


class Trial(NamedTuple):
    lateness: float
    """Of the worst pulse, in seconds."""
    in_pulse: bool
    """Whether the relay was on just before the fault, and still on after it was made."""


@contextmanager
def running_door(folder: Path, bundle: Path, scene: Path, pulse: float) -> Iterator[Porch]:
    board = Board(folder)
    try:
        porch = Porch(board, pulse)
        board.set_clock(0, synchronised=True)
        board.install(bundle)
        board.film(scene)
        porch.start()
        porch.add("Resident", _RESIDENT)
        porch.add("Visitor", _VISITOR, ends=time.strftime("%F", time.gmtime(time.time() + _YEAR)))
        yield porch
    finally:
        board.switch_off()


def try_fault(porch: Porch, fault: Fault, *, in_mid_pulse: bool) -> Trial:
    """Raises unless the fault is reported, the exit button works meanwhile, and the door heals."""
    porch.wait_for_calm()
    steps = fault(porch)
    next(steps)
    if in_mid_pulse:
        porch.press_exit()
    next(steps)
    in_pulse = porch.board.levels()[-1] == 1
    lengths = [porch.pulse_length()] if in_mid_pulse else []
    lengths.append(porch.leave())
    next(steps, None)
    porch.wait_for_calm()
    return Trial(max(lengths) - porch.pulse, in_pulse)


def _camera(flag: str, cause: str, porch: Porch) -> Steps:
    mark = porch.mark()
    yield
    (porch.board.folder / flag).touch()
    yield
    _camera_alarm(porch, mark, cause)
    (porch.board.folder / flag).unlink()


def _unplugged(porch: Porch) -> Steps:
    mark, scene = porch.mark(), porch.board.folder / "scene"
    clip = scene.readlink()
    yield
    scene.unlink()
    yield
    _camera_alarm(porch, mark, "stopped sending")
    porch.board.film(clip)


def _signalled(number: int, cause: str, porch: Porch) -> Steps:
    mark, child = porch.mark(), porch.daemon.child()
    yield
    os.kill(child, number)
    yield
    _camera_alarm(porch, mark, cause)
    wait_until(lambda: has_ended(child))


def _camera_alarm(porch: Porch, mark: int, cause: str) -> None:
    assert cause in porch.daemon.saw("fault", mark)["cause"]
    assert cause in porch.daemon.saw("alarm", mark, alarm="camera")["cause"]


def _disk(
    broken: Callable[[Path], AbstractContextManager[None]], cause: str, porch: Porch
) -> Steps:
    number = next(_spare_cards)
    name = f"Leaver {number}"
    porch.add(name, number)
    mark = porch.mark()
    yield
    with broken(porch.board.state):
        yield
        porch.daemon.saw("alarm", mark, alarm="journal")
        try:
            porch.owner.ask(SetStanding(name, Standing.REVOKED))
        except FacelatchError as error:
            answer = str(error)
        else:
            answer = "saved"
        assert f"cannot save the access rules in {porch.board.state}: {cause}" in answer, answer
        porch.daemon.saw("alarm", mark, alarm="rules")
        assert porch.refusal(number) == "unknown card or PIN"
        porch.enter(_RESIDENT)
    porch.wait_for_calm()
    assert RulesStore(porch.board.places).load().people.find(name).standing is Standing.REVOKED
    assert (name, "revoked (not saved)") in [(e.person, e.reason) for e in porch.journal()]


def _corrupt_journal(porch: Porch) -> Steps:
    mark, journal = porch.mark(), porch.board.places.journal
    yield
    porch.journal()  # or a write that is under way could undo the damage
    _scramble(journal)
    yield
    assert "journal was damaged" in porch.daemon.saw("fault", mark)["cause"]
    porch.enter(_RESIDENT)
    porch.wait_for_calm()
    assert ("Resident", "unlock") in [(entry.person, entry.event) for entry in porch.journal()]


def _damaged_rules(names: tuple[str, ...], porch: Porch) -> Steps:
    mark, sound = porch.mark(), RulesStore(porch.board.places).load()
    copies = [porch.board.state / name for name in names]
    yield
    for copy in copies:
        _scramble(copy)
    yield
    assert "access rules was damaged" in porch.daemon.saw("fault", mark)["cause"]
    wait_until(lambda: all(read_copy(copy) == sound for copy in copies))


def _scramble(path: Path) -> None:
    with path.open("r+b") as file:
        file.write(random.Random(0).randbytes(path.stat().st_size))


def _clock_step(seconds: float, porch: Porch) -> Steps:
    mark = porch.mark()
    yield
    porch.board.set_clock(seconds, synchronised=False)
    yield
    porch.daemon.saw("alarm", mark, alarm="clock")
    assert porch.refusal(_VISITOR) == CLOCK_UNKNOWN
    porch.board.set_clock(0, synchronised=True)
    porch.wait_for_calm()
    porch.enter(_VISITOR)


VISION: dict[str, Fault] = {
    "camera stalled": partial(_camera, "stall", "stopped sending"),
    "camera unplugged": _unplugged,
    "garbage frames": partial(_camera, "garbage", "garbage"),
    "vision killed": partial(_signalled, signal.SIGKILL, "signal 9"),
    "vision stopped": partial(_signalled, signal.SIGSTOP, "silent"),
}
DISK: dict[str, Fault] = {
    "disk full": partial(_disk, card.full, "No space left"),
    "disk read-only": partial(_disk, card.read_only, "Read-only"),
}
"""These need the state directory on `card.mounted`."""
RECORDS: dict[str, Fault] = {
    "journal corrupt": _corrupt_journal,
    "one copy of the rules damaged": partial(_damaged_rules, ("rules.a",)),
    "both copies damaged": partial(_damaged_rules, ("rules.a", "rules.b")),
    "clock stepped forward": partial(_clock_step, 2 * _YEAR),
    "clock stepped back": partial(_clock_step, -50 * _YEAR),
}
