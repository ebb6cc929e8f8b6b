"""Generated PINs that are limited in uses and in time."""

import time
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from edge.domain import codes, edits
from edge.domain.credentials import Card, Reading
from edge.domain.dates import absolute
from edge.domain.rules import Mode, Rules
from edge.domain.schedule import parse_schedule
from edge.system.errors import FacelatchError
from tests.domain.bench import Bench, person
from tests.rig.people import add, edit
from tests.rig.porch import Porch
from tests.service.test_commands import Owner


def test_each_use_outlasts_a_kill_and_a_spent_code_leaves_the_list(board):
    porch, owner = Porch(board), Owner(board.state)
    porch.start("fault")
    pin = owner("people", "add", "Courier", "--new-pin", "--uses", "2").strip()
    for left in (1, 0):
        porch.type_keys(f"{pin}#")
        porch.daemon.expect("unlock", person="Courier", relay="on")
        porch.kill()
        assert owner.rules().people.find("Courier").uses_left == left
        porch.start("fault")
    porch.type_keys(f"{pin}#")
    porch.daemon.expect("deny", reason="used up")
    assert (owner.people(), porch.status().people) == ({}, 0)
    assert [e.person for e in porch.journal() if e.reason == "used up"] == ["Courier"]
    owner("people", "add", "Courier", "--new-pin", "--uses", "1")
    porch.type_keys(owner("people", "set", "Courier", "--new-pin").strip() + "#")
    porch.daemon.expect("unlock", person="Courier")
    assert porch.pulse_length() > porch.pulse / 2


@pytest.mark.parametrize(("failure", "seconds"), [("the use could not be saved", 0), (None, 6)])
def test_a_use_that_is_unsaved_or_saved_late_opens_nothing(failure, seconds):
    bench = Bench([person("Ann", "1:1", uses_left=1)])
    bench.door.credential(Reading(Card("1:1")), bench.now)
    [(grant, at)] = bench.door.uses_to_count
    bench.steady += seconds
    bench.door.use_counted(grant, at, failure, bench.now)
    assert (bench.released, bench.events[-1].kind) == (False, "deny")


def test_one_visit_costs_one_use():
    bench = Bench([person("Ann", "1:1", uses_left=5)])
    bench.face("Ann")
    bench.show("1:1")
    bench.door.use_counted(*bench.door.uses_to_count.pop(), None, bench.now)
    bench.show("1:1")
    assert (bench.released, bench.door.uses_to_count) == (True, [])
    bench.wait(60)
    bench.show("1:1")
    assert len(bench.door.uses_to_count) == 1


@pytest.mark.parametrize(("is_code", "mode"), [(True, Mode.NORMAL), (False, Mode.HOLD_OPEN)])
def test_a_code_starts_no_hold_open_hours(is_code, mode):
    bench = Bench([person("Courier", is_code=is_code)])
    bench.change(hold_schedule=parse_schedule("daily 08:00-18:00"))
    bench.show(b"courier")
    assert (bench.released, bench.door.mode) == (True, mode)


def test_an_expired_code_is_spent_and_later_removed():
    rules = edit(add(add(Rules(), "Ann"), "Guest"), "Guest", ends="2027-03-01 12:00")
    rules = edit(rules, ends="2027-03-01 12:00")
    rules = edits.with_people(rules, [replace(rules.people.find("Guest"), is_code=True)])
    noon = datetime(2027, 3, 1, 12, tzinfo=UTC).timestamp()
    assert codes.tidied(rules, noon - 1, UTC, 100) is rules
    rules = codes.tidied(rules, noon, UTC, 100)
    assert (rules.people.listed, len(rules.people)) == (1, 2)
    assert [p.name for p in codes.tidied(rules, noon + 101, UTC, 100).people.values()] == ["Ann"]


def test_a_span_is_counted_from_now(tmp_path):
    owner = Owner(tmp_path)
    owner("people", "add", "Guest", "--new-pin", "--until", "+2h")
    ends = datetime.fromisoformat(owner.people()["Guest"]["ends"]).timestamp()
    assert time.time() + 7000 < ends <= time.time() + 7200
    with pytest.raises(FacelatchError, match="span"):
        absolute("+2", 0, UTC)
    with pytest.raises(FacelatchError, match="in the past"):
        owner("people", "add", "Late", "--new-pin", "--until", "2020-01-01")
