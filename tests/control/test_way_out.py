"""The service, started on a spoilt door.toml or on a failing disk."""

import json
import subprocess
import time
from contextlib import ExitStack

import pytest

from benchmarks.soak import card
from benchmarks.soak.journal import DAY, history
from edge.store.journal import Journal
from edge.system.settings.config import KEEP_EVERYTHING
from tests.rig import porch as pins
from tests.rig.board import LATENESS, PATIENCE, PIN, wait_until
from tests.rig.porch import Porch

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


def edit(porch, old, new, encoding="cp1252"):
    settings = porch.board.places.config
    assert old in settings.read_text()
    settings.write_text(settings.read_text().replace(old, new), encoding)


def assert_way_out(porch):
    assert porch.leave() < porch.pulse + LATENESS
    porch.board.ground(pins.FIRE, False)
    porch.daemon.expect("unlock", reason="fire alarm", relay="on")
    porch.board.ground(pins.FIRE)
    porch.daemon.expect("lock", relay="off")


def test_the_way_out_works_and_no_way_in(porch):
    settings = porch.board.places.config
    sound = settings.read_text()
    fire = f"[fire]\npin = {pins.FIRE}\n"
    spoilt = [
        (sound.replace(fire, fire + "oops\n").encode(), "not valid TOML"),
        (sound.replace("[fire]", "# é\r\n [ fire ] # stairs").encode("cp1252"), "not UTF-8"),
        (sound.encode("utf-16"), "not UTF-8"),
        (sound.replace(fire, f"{fire}x = {'[' * 5000}").encode(), "nested too deeply"),
        (sound.encode() + b"#" * 50_000_000, "larger than"),
        (sound.replace('"rtsp', '"pie" # ').encode(), "no video file"),
        (None, "must set `relay.pin`"),
        ("a folder", "cannot read"),  # root may read any file
    ]
    for content, cause in spoilt:
        settings.unlink(missing_ok=True)
        if isinstance(content, bytes):
            settings.write_bytes(content)
        elif content:
            settings.mkdir()
        assert cause in porch.start("alarm")["cause"]
        assert set(porch.status().alarms) == {"settings"}
        assert_way_out(porch)
        children = subprocess.run(["pgrep", "-P", str(porch.daemon.process.pid), "-f", "edge"])
        assert children.returncode == 1
        porch.kill()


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


def test_a_rewired_relay_is_driven_as_the_spoilt_file_says_and_remembered(porch):
    board = porch.board
    edit(porch, f"pin = {PIN}\nactive_high = true", "pin = 4\nactive_high = false\noops")
    before = board.levels()
    for _ in range(2):
        porch.start("alarm")
        porch.press_exit()
        porch.daemon.expect("lock")
        porch.kill()
        board.places.config.write_text("")
    assert (board.levels(), board.levels(4)) == (before, [1, 0, 1, 0, 1])


@pytest.mark.parametrize("failing", [card.full, card.read_only])
def test_a_restart_on_a_failing_disk(board, failing):
    """Here the runtime directory is on that disk too."""
    with ExitStack() as stack:
        try:
            stack.enter_context(card.mounted(board.state))
        except card.MountError as error:
            pytest.skip(f"needs to mount a tmpfs: {error}")
        board.environment["NOTIFY_SOCKET"] = str(board.folder / "systemd")
        porch = Porch(board)
        porch.start("fault")
        porch.add("Ann", CARD)
        porch.daemon.process.terminate()
        porch.daemon.finish()
        with failing(board.state):
            assert "relay.json" in porch.start("alarm")["cause"]
            porch.daemon.saw("alarm", 0, alarm="journal")
            porch.enter(CARD)  # which also gives the loop time to see the button at rest
            board.ground(pins.EXIT)
            porch.daemon.expect("unlock", reason="exit button", relay="on")
            board.ground(pins.FIRE, False)
            porch.daemon.expect("unlock", reason="fire alarm", relay="on")
        porch.daemon.expect("clear", alarm="pins")
        porch.kill()
        assert board.failsafe() == (0, "")
        assert board.levels()[-2:] == [1, 0]


@pytest.mark.parametrize("failing", [card.full, card.read_only])
def test_a_first_start_on_a_disk_that_takes_no_new_file(board, failing):
    with ExitStack() as stack:
        try:
            stack.enter_context(card.mounted(board.state))
        except card.MountError as error:
            pytest.skip(f"needs to mount a tmpfs: {error}")
        board.environment["NOTIFY_SOCKET"] = str(board.folder / "systemd")
        porch = Porch(board)
        with failing(board.state):
            porch.start("fault")
            board.ground(pins.FIRE, False)
            porch.daemon.expect("unlock", reason="fire alarm", relay="on")
            assert "another facelatch" in board.refusal()
        porch.kill()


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

    settings.write_text(sound + "oops")
    service = board.environment.pop("NOTIFY_SOCKET")
    assert "not valid TOML" in board.refusal()  # to whoever has just typed the command
    board.environment["NOTIFY_SOCKET"] = service
    record.write_bytes(record.read_bytes()[:-9] + b"\xff")
    settings.write_text(sound.replace("active_high = true", "active_high = False"))
    assert "not valid TOML" in board.refusal()  # a polarity is never guessed
    assert board.levels() == before
