"""Buttons, contacts, signals and a card reader, on the pins of a real daemon."""

import socket
import uuid

import pytest

from edge.domain.edits import Edit
from edge.domain.people import AuthMode
from edge.domain.rules import Mode
from edge.recognition.bundle.contents import load_bundle, save_bundle
from edge.recognition.enrolment.household import pack_templates, with_templates
from edge.service.messages.door import SetMode
from edge.service.messages.people import EditPerson
from tests.program import facelatch, the_error
from tests.rig import porch as pins
from tests.rig.board import LATENESS, PATIENCE, hollow_bundle, wait_until
from tests.rig.porch import Porch


def blinked(board, pin):
    return wait_until(lambda: board.levels(pin)[:3] == [0, 1, 0])


@pytest.fixture
def watching(board, orl_household, empty_scene):
    def watching(parts=""):
        porch = Porch(board, parts=parts)
        board.install(orl_household.bundle)
        board.film(empty_scene)
        porch.start()
        return porch

    return watching


def test_the_switches(board):
    porch = Porch(board, pulse=30)
    porch.start("fault")
    expect = porch.daemon.expect

    board.ground(pins.CONTACT, False)
    expect("alarm", alarm="forced open")
    assert blinked(board, pins.BUZZER)
    board.ground(pins.CONTACT)
    expect("clear", alarm="forced open")

    board.ground(pins.TAMPER, False)
    expect("alarm", alarm="tamper")
    porch.press(pins.BELL, "doorbell")
    assert board.levels() == board.levels(pins.GREEN) == [0]

    board.ground(pins.EXIT)  # and stays down, for one pulse only
    expect("unlock", reason="exit button", relay="on")
    board.ground(pins.CONTACT, False)
    expect("door", open=True)
    board.ground(pins.CONTACT)
    assert expect("lock")["reason"] == "door closed"
    assert blinked(board, pins.GREEN)

    porch.owner.ask(SetMode(Mode.LOCKDOWN))
    board.ground(pins.FIRE, False)
    assert expect("unlock")["reason"] == "fire alarm"
    board.ground(pins.FIRE)
    assert expect("lock")["reason"] == "fire alarm ended"
    assert board.levels() == [0, 1, 0, 1, 0]

    porch.daemon.process.terminate()
    assert porch.daemon.finish() == 0
    assert {board.levels(pin)[-1] for pin in (pins.GREEN, pins.RED, pins.BUZZER, pins.LAMP)} == {0}


def test_cards_and_pins(board):
    porch = Porch(board, parts='keypad = "keys"\n')
    porch.start("fault")
    expect = porch.daemon.expect
    porch.add("Ann", 123 << 16 | 45678, pin="493817")
    porch.add("Bob", 0xDEADBEEF)

    board.send_bits(pins.D0, pins.D1, f"0{123 << 16 | 45678:024b}0")  # bad parity
    assert porch.refusal(7) == "unknown card 0:7"
    porch.type_keys("493818#")
    assert expect("deny")["reason"] == "wrong PIN"
    assert blinked(board, pins.RED)
    assert board.levels() == [0]

    for show, person, reason in [
        (lambda: porch.show_card(123 << 16 | 45678), "Ann", "card"),
        (lambda: porch.show_card(0xDEADBEEF, data_bits=32), "Bob", "card"),
        (lambda: porch.type_keys("11*493817#"), "Ann", "pin"),
    ]:
        show()
        assert expect("unlock", "deny").items() >= {"person": person, "reason": reason}.items()
        assert porch.pulse_length() < porch.pulse + LATENESS
    assert board.levels() == [0, 1, 0, 1, 0, 1, 0]


def test_the_lamp_lights_a_dark_porch_and_a_face_needs_its_card(watching, orl_household, tmp_path):
    porch = watching()
    board, resident = porch.board, orl_household.resident
    porch.owner.ask(EditPerson(resident, Edit(entry=AuthMode.FACE_AND_CARD, add_cards=("9",))))
    assert board.levels(pins.LAMP) == [0]
    (tmp_path / "night.pgm").write_bytes(b"P5 64 48 255\n" + bytes([10]) * 64 * 48)
    board.film(tmp_path / "night.pgm")
    wait_until(lambda: 1 in board.levels(pins.LAMP))

    board.film(orl_household.resident_clip)
    porch.daemon.expect("prompt", reason="show your card")
    assert board.levels() == [0]
    porch.show_card(9)
    assert porch.daemon.expect("unlock", person=resident)["reason"] == "face+card"
    assert blinked(board, pins.LAMP)


def test_nobody_is_scanned_until_the_button_is_pressed(watching, orl_household):
    porch = watching(f"[scan_button]\npin = {pins.SCAN}\nseconds = 60\n")
    porch.board.film(orl_household.resident_clip)
    for _ in range(4):  # longer than it takes to know a face
        porch.leave()
    assert set(porch.daemon.kinds()) == {"ready", "unlock", "lock"}
    assert porch.press(pins.SCAN, "unlock")["person"] == orl_household.resident
    assert porch.board.levels().count(1) == 5


def test_a_bundle_is_swapped_in_without_a_restart(board, orl_household, empty_scene):
    porch = Porch(board)
    board.install(orl_household.bundle)
    smaller = board.folder / "smaller.bundle"
    whole = load_bundle(orl_household.bundle)
    two = zip(("first", "second"), pack_templates(whole.matcher.templates), strict=False)
    save_bundle(with_templates(whole, dict(two)), smaller)
    board.film(empty_scene)
    assert porch.start()["people"] == 3
    child = porch.daemon.child()

    assert facelatch("install", smaller, "--state", board.state).returncode == 0
    assert porch.daemon.expect("ready")["people"] == 2
    installed = board.places.bundle.read_bytes()
    bad = hollow_bundle(board.folder / "bad.bundle")
    assert "bad.bundle is damaged" in the_error(facelatch("install", bad, "--state", board.state))
    assert board.places.bundle.read_bytes() == installed

    board.film(orl_household.resident_clip)
    assert porch.daemon.expect("unlock")["person"] == orl_household.resident
    assert porch.daemon.child() == child
    assert "fault" not in porch.daemon.kinds()


def test_modes_survive_a_kill(board):
    porch = Porch(board)
    porch.start("fault")
    porch.add("Ann", 1)
    porch.owner.ask(SetMode(Mode.HOLD_OPEN))
    porch.kill()
    assert porch.start("unlock")["reason"] == "hold open"
    porch.daemon.expect("fault")
    assert 3500 < porch.status().hold_seconds_left < 3600

    porch.owner.ask(SetMode(Mode.LOCKDOWN))
    porch.kill()
    porch.start("fault")
    assert porch.refusal(1) == "lockdown"
    assert board.levels() == [0, 1, 0, 1, 0]
    assert porch.leave() < porch.pulse + LATENESS


@pytest.mark.parametrize(
    ("lacking", "cause"),
    [("camera", "cannot open the Pi camera"), ("bundle", "no bundle"), ("sound", "is damaged")],
    ids=["no camera", "no bundle", "damaged bundle"],
)
def test_the_service_starts_and_lets_people_out(board, orl_household, empty_scene, lacking, cause):
    porch = Porch(board)
    board.set_clock(0, synchronised=True)
    if lacking != "bundle":
        board.install(orl_household.bundle)
    if lacking == "sound":
        board.places.bundle.write_bytes(board.places.bundle.read_bytes()[:1000])
    if lacking != "camera":
        board.film(empty_scene)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = uuid.uuid4().hex
        systemd.bind("\0" + name)
        systemd.settimeout(PATIENCE)
        board.environment["NOTIFY_SOCKET"] = "@" + name
        assert cause in porch.start("fault")["cause"]
        assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
    assert porch.leave() < porch.pulse + LATENESS
    alarm = "camera" if lacking == "camera" else "bundle"
    alarms = porch.status().alarms
    assert alarms.keys() & {"camera", "bundle"} == {alarm}
    assert cause in alarms[alarm]
    assert wait_until(lambda: porch.status().clock) == "NTP"
    if lacking == "bundle":
        assert facelatch("install", orl_household.bundle, "--state", board.state).returncode == 0
        porch.daemon.expect("clear", alarm="bundle")
