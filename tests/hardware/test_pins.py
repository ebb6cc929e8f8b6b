import pytest
from gpiozero.pins.mock import MockFactory

from edge.hardware.pins import Driver
from edge.system.settings.config import Wiring
from tests.rig.board import PATIENCE, PIN

both_polarities = pytest.mark.parametrize(("on", "off"), [(1, 0), (0, 1)], ids=["high", "low"])


def hold_relay(board, on, then):
    """A process that switches the real relay on, and then runs a statement."""
    board.state.mkdir(exist_ok=True)
    script = f"""
import os, pathlib
from edge.system.settings.config import Wiring
from edge.control.failsafe import recorded_relay
from edge.hardware.pins import real_header
wiring, state = Wiring({PIN}, {bool(on)}), pathlib.Path({str(board.state)!r})
with real_header() as header, recorded_relay(header, wiring, state) as relay:
    assert not relay.is_on
    relay.set(True)
    print(relay.is_on, flush=True)
    {then}
"""
    process = board.python("-c", script)
    assert process.stdout.readline() == "True\n"
    return process


@both_polarities
def test_on_mock_pins_it_is_on_only_when_told(on, off):
    factory = MockFactory()
    pin = factory.pin(PIN)
    pin.pull = "up" if off else "down"  # the resistor of the wiring diagram
    pin.clear_states()
    relay = Driver(Wiring(PIN, bool(on)), factory)
    assert not relay.is_on
    relay.set(True)
    assert relay.is_on
    relay.close()
    assert [entry.state for entry in pin.states] == [off, on, off]


def test_the_fake_lgpio_shows_what_plain_gpiozero_does_to_an_active_low_relay(board):
    script = f"""
from gpiozero import OutputDevice
from gpiozero.pins.lgpio import LGPIOFactory
OutputDevice({PIN}, active_high=False, pin_factory=LGPIOFactory()).close()
"""
    board.python("-c", script).wait(PATIENCE)
    assert board.levels() == ["floating", 0, 1, "floating"]


@both_polarities
@pytest.mark.parametrize("ending", ["pass", "raise RuntimeError"])
def test_on_lgpio_it_is_on_only_when_told(board, on, off, ending):
    hold_relay(board, on, ending).wait(PATIENCE)
    assert board.levels() == [off, on, off]
    assert not (board.folder / ".lgd-nfy0").exists()
    assert list(board.state.iterdir()) == []


@both_polarities
def test_the_failsafe_locks_after_a_kill_with_nothing_but_the_record(board, on, off):
    hold_relay(board, on, "os.kill(os.getpid(), 9)").wait(PATIENCE)
    assert board.levels() == [off, on]
    assert board.failsafe() == (0, "")
    assert board.levels() == [off, on, off]
    assert list(board.state.iterdir()) == []


def test_the_failsafe_keeps_the_record_of_a_pin_that_is_still_held(board):
    hold_relay(board, 1, "import time; time.sleep(60)")
    status, errors = board.failsafe()
    assert status == 1
    assert "GPIO busy" in errors
    assert (board.state / "relay.json").exists()


def test_the_failsafe_needs_no_temporary_directory_on_the_disk(board):
    hold_relay(board, 1, "os.kill(os.getpid(), 9)").wait(PATIENCE)
    script = """
import tempfile
from edge.control.failsafe import main
tempfile.tempdir = "unwritable"
main()
"""
    assert board.python("-c", script, board.state).wait(PATIENCE) == 0
    assert board.levels() == [0, 1, 0]


def test_the_failsafe_guesses_no_pin(board):
    board.state.mkdir()
    assert board.failsafe() == (0, "")
    (board.state / "relay.json").write_text(f'{{"pin": {PIN}}}')
    assert "is damaged" in board.failsafe()[1]
    assert board.levels() == []


PI_5, ZERO_2_W = 0xC04170, 0x902120
RP1, OTHER = "pinctrl-rp1", "gpio-brcmstb@107d508500"


@pytest.mark.parametrize(
    ("revision", "header", "chips"),
    [
        (PI_5, 15, dict.fromkeys(range(11, 15), OTHER) | {15: RP1}),
        (PI_5, 4, dict.fromkeys(range(4), OTHER) | {4: RP1}),
        (PI_5, 0, dict.fromkeys(range(10, 14), OTHER) | {0: RP1}),
        (ZERO_2_W, 1, {0: "ftdi-cbus", 1: "pinctrl-bcm2835"}),
    ],
    ids=["Pi 5 in 2026", "Pi 5 in 2023", "Pi 5 in 2024", "a USB chip comes first"],
)
def test_the_door_and_the_failsafe_find_the_header_by_its_label(board, revision, header, chips):
    board.become(revision, header, chips)
    hold_relay(board, 1, "os.kill(os.getpid(), 9)").wait(PATIENCE)
    assert board.failsafe() == (0, "")
    assert board.levels() == [0, 1, 0]


def test_no_other_chip_stands_in_for_the_header(board):
    board.become(PI_5, 15, {0: OTHER})
    board.wire(parts="[exit_button]\npin = 5\n")
    line = board.refusal()
    assert RP1 in line
    assert "gpio group" in line
