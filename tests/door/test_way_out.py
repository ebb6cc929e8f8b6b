"""The service, started on a door.toml that an edit has spoilt."""

import json
import subprocess
import time

import pytest

from benchmarks.soak.journal import DAY, history
from edge.config import KEEP_EVERYTHING
from edge.store.journal import Journal
from tests.door import porch as pins
from tests.door.porch import Porch
from tests.door.rig import LATENESS, PATIENCE, wait_until

CARD = 77
PASSWORD = "not-for-the-record"


@pytest.fixture
def porch(board, refusing_port):
    """A service that has run once, and is stopped."""
    board.environment["NOTIFY_SOCKET"] = str(board.folder / "systemd")
    camera = f'[camera]\nsource = "rtsp://door:{PASSWORD}@127.0.0.1:{refusing_port}/"\n'
    porch = Porch(board, parts=camera)
    porch.start("fault")
    porch.add("Ann", CARD)
    porch.enter(CARD)
    porch.kill()
    return porch


def edit(porch, old, new):
    settings = porch.board.places.config
    settings.write_text(settings.read_text().replace(old, new), "cp1252")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[lamp]", "[lamp", "not valid TOML"),
        ("pulse_seconds = 0.3", "pulse_seconds = 300", "pulse_seconds"),
        ("[fire]", "# é\r\n [ fire ] # by the stairs", "not UTF-8"),
        (f"pin = {pins.BELL}", f"pin = {pins.EXIT}", "are both GPIO"),
        ('source = "rtsp', 'source = "pie" # rtsp', "no video file"),
    ],
)
def test_the_way_out_works_and_no_way_in(porch, old, new, cause):
    board = porch.board
    edit(porch, old, new)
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
    wait_until(lambda: "right again" in porch.status().alarms["settings"])
    with pytest.raises(subprocess.TimeoutExpired):
        porch.daemon.process.wait(1)
    board.ground(pins.FIRE)
    assert porch.daemon.finish() == 0
    porch.daemon.saw("lock", 0, reason="fire alarm ended")
    porch.start("fault")
    porch.enter(CARD)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("active_high = true", "active_high = False"),
        ("[fire]", "# [fire]"),
        (f"[exit_button]\npin = {pins.EXIT}", f"[exit_button]\npin = {pins.BELL}"),
    ],
)
def test_old_wiring_never_drives_a_door_that_may_be_rewired(porch, old, new):
    before = porch.board.levels()
    porch.board.ground(pins.FIRE, False)
    edit(porch, old, new)
    assert "door.toml" in porch.board.refusal()
    assert porch.board.levels() == before


def test_the_journal_does_not_age_and_the_doctor_names_the_mistake_once(porch):
    board = porch.board
    Journal(board.places.journal, KEEP_EVERYTHING).append(history(1, time.time() - 100 * DAY))
    board.set_clock(0, synchronised=True)
    edit(porch, "[camera]", "[journal]\nkeep_days = 9999\n[camera]")
    porch.start("alarm")
    wait_until(lambda: porch.status().clock)
    doctor = board.python("-m", "edge", "doctor", "--json", "--state", board.state)
    checks = map(json.loads, doctor.communicate(timeout=PATIENCE)[0].splitlines())
    [settings] = [check for check in checks if check["name"] == "settings"]
    assert "keep_days" in settings["finding"]
    assert min(entry.time for entry in porch.journal()) < time.time() - 99 * DAY


def test_old_wiring_is_not_used_without_a_reason(porch):
    board, settings = porch.board, porch.board.places.config
    record = board.state / "way-out.json"
    assert PASSWORD not in record.read_text()
    before, sound = board.levels(), settings.read_text()

    settings.unlink()
    assert "must set `relay.pin`" in board.refusal()
    settings.write_text(sound + "oops")  # the wiring is untouched, so that cannot be the reason
    service = board.environment.pop("NOTIFY_SOCKET")
    assert "not valid TOML" in board.refusal()
    board.environment["NOTIFY_SOCKET"] = service
    record.write_bytes(record.read_bytes()[:-9] + b"\xff")
    assert "not valid TOML" in board.refusal()
    assert board.levels() == before
