"""The service, started on a door.toml that an edit has spoilt."""

import subprocess

import pytest

from tests.door import porch as pins
from tests.door.porch import Porch
from tests.door.rig import LATENESS

CARD = 77
PASSWORD = "not-for-the-record"
OUTSIDE = f'[camera]\nsource = "rtsp://door:{PASSWORD}@127.0.0.1:1/"\n'


@pytest.fixture
def porch(board):
    """A service that has run once, and is stopped."""
    board.environment["NOTIFY_SOCKET"] = str(board.folder / "systemd")
    porch = Porch(board, parts=OUTSIDE)
    porch.start("fault")
    porch.add("Ann", CARD)
    porch.enter(CARD)
    porch.kill()
    return porch


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[lamp]", "[lamp", "not valid TOML"),
        ("active_high = true", "activehigh = false", "activehigh"),
        (f"pin = {pins.BELL}", f"pin = {pins.EXIT}", "are both GPIO"),
        (OUTSIDE, '[camera]\nsource = "pie"\n', "no video file"),
    ],
)
def test_the_way_out_works_and_no_way_in(porch, old, new, cause):
    board, settings = porch.board, porch.board.places.config
    settings.write_text(settings.read_text().replace(old, new))
    assert cause in porch.start("alarm")["cause"]
    assert set(porch.status().alarms) == {"settings"}

    assert porch.leave() < porch.pulse + LATENESS
    board.ground(pins.FIRE, False)
    porch.daemon.expect("unlock", reason="fire alarm", relay="on")
    children = subprocess.run(["pgrep", "-P", str(porch.daemon.process.pid), "-f", "edge"])
    assert children.returncode == 1


def test_it_makes_way_for_the_whole_door_but_not_during_a_fire(porch):
    board, settings = porch.board, porch.board.places.config
    sound = settings.read_text()
    settings.write_text(sound + "oops")
    porch.start("alarm")
    porch.leave()
    with pytest.raises(OSError, match="No such device"):  # nothing listens to the reader
        porch.show_card(CARD)
    board.ground(pins.FIRE, False)
    porch.daemon.expect("unlock", reason="fire alarm")

    settings.write_text(sound)
    with pytest.raises(subprocess.TimeoutExpired):
        porch.daemon.process.wait(2.5)
    board.ground(pins.FIRE)
    assert porch.daemon.finish() == 0
    porch.daemon.saw("lock", 0, reason="fire alarm ended")
    porch.start("fault")
    porch.enter(CARD)


def test_old_wiring_is_not_used_without_a_reason(porch):
    board, settings = porch.board, porch.board.places.config
    record = board.state / "way-out.json"
    assert PASSWORD not in record.read_text()
    before = board.levels()

    settings.unlink()
    assert "must set `relay.pin`" in board.refusal()
    settings.write_text("oops")
    service = board.environment.pop("NOTIFY_SOCKET")
    assert "not valid TOML" in board.refusal()
    board.environment["NOTIFY_SOCKET"] = service
    record.write_bytes(record.read_bytes()[:-9] + b"\xff")
    assert "not valid TOML" in board.refusal()
    assert board.levels() == before
