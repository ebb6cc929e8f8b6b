"""A time that the owner gives, through restarts, reboots and the arrival of NTP."""

import time
from datetime import UTC, datetime

import pytest

from edge.service.messages.door import SetClock
from edge.service.messages.history import GetEvents, News
from edge.system.clock import Clock
from edge.system.errors import FacelatchError
from edge.system.moment import OwnerTime
from edge.system.settings.config import SiteConfig
from tests.rig.board import Board, wait_until
from tests.rig.porch import Porch
from tests.service.test_commands import Owner

TYPED = "2040-03-01 14:00"
GIVEN = pytest.approx(datetime(2040, 3, 1, 13, tzinfo=UTC).timestamp(), abs=120)


@pytest.fixture
def porch(tmp_path):
    porch = Porch(Board(tmp_path), parts="[site]\ntime_zone = 'Europe/Paris'\n")
    porch.board.set_clock(0, synchronised=False)
    porch.start("fault")
    yield porch
    porch.board.switch_off()


def test_it_outlasts_a_restart_and_gives_way_to_ntp(porch):
    owner = Owner(porch.board.state)
    for typed, complaint in (
        ("2040-03-01", "time of day"),
        ("2004-03-01 14:00", "Check the year"),
        ("2040-03-25 02:30", "clocks change"),
    ):
        with pytest.raises(FacelatchError, match=complaint):
            owner("clock", "--set", typed)
    assert owner("clock", "--set", TYPED).startswith(TYPED)
    owner("clock", "--trust")
    assert porch.owner.ask(GetEvents(0), News).events[-1].time == GIVEN
    porch.add("Visitor", 1, starts="2040-03-01", consent="signed")
    assert owner.people()["Visitor"]["consent"]["time"] == GIVEN

    porch.kill()
    porch.start("fault")
    assert wait_until(lambda: porch.status().clock) == "the owner"
    porch.enter(1)
    assert (porch.daemon.events[-1]["time"], porch.journal()[-1].time) == (GIVEN, GIVEN)
    assert "clock set" in owner("log", "--since", "2040-03-01")

    (porch.board.folder / "ntp").touch()
    wait_until(lambda: porch.status().clock == "NTP")
    assert porch.refusal(1) == "not yet valid"
    assert porch.journal()[0].id == 1  # neither jump has expired anything
    with pytest.raises(FacelatchError, match="from the network"):
        owner("clock", "--set", TYPED)


def test_it_ends_when_the_systems_clock_is_set(porch):
    porch.owner.ask(SetClock(TYPED))
    porch.board.set_clock(3600, synchronised=False)
    status = porch.status()
    assert (status.clock, status.time) == (None, pytest.approx(time.time() + 3600, abs=30))


def test_it_ends_at_a_reboot(monkeypatch):
    monkeypatch.setattr("edge.system.clock._ntp_is_synchronised", lambda: False)
    clock = Clock(SiteConfig())
    clock.check(OwnerTime("an earlier boot", time.time() - time.monotonic(), correction=1e6))
    assert clock.read() == (pytest.approx(time.time(), abs=30), False)
