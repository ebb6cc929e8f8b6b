"""Requests that are late, out of order, self-contradictory or probably a slip."""

import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from edge.domain.edits import Edit
from edge.domain.people import Standing
from edge.domain.rules import Mode
from edge.domain.schedule import Window, describe, likely_slips, parse_schedule
from edge.service.messages.base import CHANGE_SECONDS
from edge.service.messages.door import (
    EditHolidays,
    SetClock,
    SetHoldSchedule,
    SetMode,
    TrustClock,
    UnlockOnce,
)
from edge.service.messages.people import EditPerson, SetStanding
from edge.system.errors import FacelatchError
from tests.rig.board import Board
from tests.rig.porch import Porch
from tests.service.test_commands import Owner


@pytest.fixture(scope="module")
def porch(tmp_path_factory):
    porch = Porch(Board(tmp_path_factory.mktemp("porch")))
    porch.start("fault")
    porch.add("Ann", 1)
    yield porch
    porch.board.switch_off()


def ask(porch, request, seconds_ago):
    replace(porch.owner, issued=time.monotonic() - seconds_ago).ask(request)


def test_a_late_request_may_narrow_access_and_never_widen_it(porch):
    late = CHANGE_SECONDS + 1
    ask(porch, SetMode(Mode.LOCKDOWN), late)
    ask(porch, SetStanding("Ann", Standing.SUSPENDED), late)
    ask(porch, EditPerson("Ann", Edit(remove_cards=("1",), pin="")), late)
    for request in (
        UnlockOnce(),
        SetMode(Mode.NORMAL),
        SetStanding("Ann", Standing.ALLOWED),
        EditPerson("Ann", Edit(pin="731942")),
        EditPerson("Ann", Edit(schedule="")),
        SetHoldSchedule("daily 08:00-18:00"),
        EditHolidays(add=("2099-12-25",)),
        SetClock(2e9),
        TrustClock(),
    ):
        with pytest.raises(FacelatchError, match="arrived late"):
            ask(porch, request, late)
    ann = Owner(porch.board.state).people()["Ann"]
    assert (porch.status().mode, ann["standing"], ann["cards"]) == ("lockdown", "suspended", [])


@pytest.mark.parametrize(
    ("first", "second"), [(Mode.NORMAL, Mode.LOCKDOWN), (Mode.HOLD_OPEN, Mode.NORMAL)]
)
def test_a_mode_that_was_overtaken_undoes_nothing(porch, first, second):
    porch.owner.ask(SetMode(Mode.LOCKDOWN))
    earlier = replace(porch.owner, issued=time.monotonic())
    porch.owner.ask(SetMode(second))
    with pytest.raises(FacelatchError, match="after a newer one"):
        earlier.ask(SetMode(first))
    assert porch.status().mode is second


@pytest.mark.parametrize(
    ("command", "question"),
    [
        (["mode", "normal"], "End it?"),
        (["people", "set", "Ann", "--schedule", "mon 1pm-5am"], "Are AM and PM right?"),
        (["people", "forget", "Ann"], "every snapshot of an unidentified visitor"),
    ],
)
def test_a_terminal_asks_first(porch, command, question):
    porch.owner.ask(SetMode(Mode.LOCKDOWN))
    before = [entry for entry in porch.journal() if entry.event == "change"]
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\n")
    program = [sys.executable, "-m", "edge", *command, "--state", porch.board.state]
    done = subprocess.run(program, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, question in done.stderr) == (1, True)
    assert [entry for entry in porch.journal() if entry.event == "change"] == before


@pytest.mark.parametrize(
    "options", [("--pin", "--no-pin"), ("--card", "0:7", "--remove-card", "7")]
)
def test_contradictory_options_are_refused(porch, options):
    with pytest.raises(FacelatchError, match="both"):
        Owner(porch.board.state)("people", "set", "Ann", *options)


def test_only_long_hours_that_reach_into_the_night_are_questioned():
    slips = ["1pm-5am", "9am-5am", "11:00-01:00", "8am-12am", "12am-5pm", "1am-5pm"]
    usual = ["22:00-06:00", "19:00-07:00", "07:00-22:00", "18:00-24:00", "00:00-24:00"]
    assert [hours for hours in slips + usual if likely_slips(f"mon {hours}", None)] == slips


def test_any_hours_read_back_as_they_are_written():
    for start in range(0, 24 * 60, 30):
        for end in range(start + 30, start + 24 * 60, 30):
            schedule = (Window((0,), start, end),)
            assert parse_schedule(describe(schedule)) == schedule
