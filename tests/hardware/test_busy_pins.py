"""A door that starts while another program holds some of its pins."""

import select
import socket
import uuid

from tests.rig import porch as pins
from tests.rig.board import LATENESS, PATIENCE, PIN, hollow_bundle, wait_until
from tests.rig.porch import Porch


def start_without(board, *busy):
    porch = Porch(board)
    lines = [board.occupy(pin) for pin in busy]
    alarm = porch.start("alarm")
    assert alarm["alarm"] == "pins"
    assert all(f"GPIO {pin}: GPIO busy" in alarm["cause"] for pin in busy)
    return porch, lines


def test_busy_pins_cost_only_their_own_parts_and_come_back(board):
    porch, lines = start_without(board, pins.FIRE, pins.CONTACT, pins.D1, pins.GREEN)
    porch.add("Ann", 1)
    assert porch.leave() < porch.pulse + LATENESS
    status = porch.status()
    assert status.door_open is None
    assert not {"fire", "forced open", "held open"} & status.alarms.keys()
    assert board.levels() == [0, 1, 0]

    board.ground(pins.FIRE, False)
    lines[0].close()
    porch.daemon.expect("unlock", reason="fire alarm", relay="on")
    wait_until(lambda: "`fire`" not in porch.status().alarms["pins"])
    for line in lines:
        line.close()
    porch.daemon.expect("clear", alarm="pins")
    wait_until(lambda: board.levels(pins.GREEN) == [0, 1])
    board.ground(pins.FIRE)
    porch.daemon.expect("lock")
    porch.enter(1)
    assert porch.status().door_open is False


def test_a_button_that_comes_back_pressed_opens_nothing(board):
    porch, [line] = start_without(board, pins.EXIT)
    porch.add("Ann", 1)
    board.ground(pins.EXIT)
    line.close()
    porch.daemon.expect("clear", alarm="pins")
    porch.enter(1)
    assert [e["reason"] for e in porch.daemon.events if e["event"] == "unlock"] == ["card"]
    board.ground(pins.EXIT, False)
    assert porch.leave() < porch.pulse + LATENESS


def test_without_its_relay_the_door_stays_up_tells_the_truth_and_then_obeys_the_fire(board):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = uuid.uuid4().hex
        systemd.bind("\0" + name)
        board.environment["NOTIFY_SOCKET"] = "@" + name
        porch, [line] = start_without(board, PIN)
        board.ground(pins.FIRE, False)
        assert porch.daemon.expect("unlock")["relay"] == "off"
        assert not porch.status().released
        systemd.settimeout(PATIENCE)
        while select.select([systemd], [], [], 0)[0]:  # those from before the fire
            systemd.recv(99)
        assert [systemd.recv(99), systemd.recv(99)] == [b"WATCHDOG=1"] * 2
    assert board.levels() == []
    line.close()
    wait_until(lambda: board.levels() == [0, 1])
    porch.kill()
    assert board.failsafe() == (0, "")
    assert board.levels() == [0, 1, 0]


def test_a_door_started_by_hand_with_only_a_relay_says_that_it_is_busy(board):
    board.wire()
    board.install(hollow_bundle(board.folder / "a.bundle"))
    with board.occupy(PIN):
        assert f"cannot claim GPIO {PIN}" in board.refusal()
