import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.hardware.boot import (
    BootConfigError,
    locks_at_boot,
    with_relay_locked,
    without_relay,
    write_boot_config,
)
from edge.system.settings.config import Wiring
from tests.program import the_error

HIGH, LOW = Wiring(17, active_high=True), Wiring(17, active_high=False)
STOCK = "dtparam=audio=on\ncamera_auto_detect=1\n\n[cm4]\notg_mode=1\n"
TYPED = "gpio=17=op,dl\ndtparam=strict_gpiod\n"
LINES = ["[all]", "[pi5]", "[none]", "", "# note", "gpio=17=op,dh", "gpio=0-27=a2", "include x.txt"]


def test_the_block_applies_to_every_model_in_either_polarity():
    assert "\n[all]\ngpio=17=op,dl\ndtparam=strict_gpiod\n" in with_relay_locked(STOCK, HIGH)
    assert "\n[all]\ngpio=17=op,dh\ndtparam=strict_gpiod\n" in with_relay_locked(STOCK, LOW)


@given(st.lists(st.sampled_from(LINES)), st.sampled_from(["\n", "\r\n"]))
def test_any_file_gets_locked_once_and_can_be_given_back(lines, newline):
    text = "".join(line + newline for line in ["arm_64bit=1", *lines])
    locked = with_relay_locked(text, HIGH)
    assert locks_at_boot(locked, HIGH)
    assert not locks_at_boot(locked, LOW)
    assert locked.count("\n") == locked.count(newline)
    assert with_relay_locked(locked, HIGH) == locked
    assert with_relay_locked(locked, Wiring(4, False)) == with_relay_locked(text, Wiring(4, False))
    assert without_relay(locked) == text


def test_a_last_line_without_an_end_stays_a_line():
    assert with_relay_locked("otg_mode=1", HIGH).startswith("otg_mode=1\n#")


def test_lines_added_after_the_block_still_apply_to_every_model():
    text = with_relay_locked(STOCK, HIGH) + "gpio=5=op,dh\n"
    assert without_relay(text) == STOCK + "[all]\ngpio=5=op,dh\n"


@pytest.mark.parametrize("end", ["# facelatch end\n", ""])
def test_lines_typed_inside_the_block_are_kept(end):
    text = with_relay_locked("", HIGH).replace("# facelatch end\n", "gpio=5=op,dh\n" + end)
    assert without_relay(text) == "gpio=5=op,dh\n"


@pytest.mark.parametrize(
    "text",
    [
        TYPED,
        "gpio=4,16-18=op,dl,pd\ndtparam=audio=on,strict_gpiod=on\n",
        "gpio=17=op,dh\ngpio=17=dl\ndtparam=strict_gpiod\n",
        TYPED + "gpio=1,7,18-27=ip\n#gpio=17=ip\n",
        TYPED + "[none]\ngpio=17=ip\n",
        TYPED + "[pi5]\ngpio=17=op,dl\n",
    ],
)
def test_the_owners_own_lines_count(text):
    assert locks_at_boot(text, HIGH)


@pytest.mark.parametrize(
    "text",
    [
        STOCK,
        STOCK + TYPED,
        "#" + TYPED,
        "gpio=17=op,dl\n",
        "gpio=17=dl\ndtparam=strict_gpiod\n",
        TYPED + "gpio=17=dh # porch\n",
        TYPED + "[pi4]\ngpio=0-27=a2\n",
        TYPED + "dtparam=strict_gpiod=off\n",
        TYPED + "include extra.txt\n",
    ],
)
def test_missing_conditional_and_contradicted_lines_do_not(text):
    assert not locks_at_boot(text, HIGH)


def test_writing_keeps_foreign_bytes_and_happens_once(tmp_path):
    path = tmp_path / "config.txt"
    original = b"# caf\xe9 \x85\r\notg_mode=1\r\n"
    path.write_bytes(original)
    assert write_boot_config(HIGH, path)
    assert path.read_bytes().startswith(original)
    assert not write_boot_config(HIGH, path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_partition_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "config.txt"
    path.write_text(STOCK)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BootConfigError, match="No space left"):
        write_boot_config(HIGH, path)
    assert path.read_text() == STOCK
    assert list(tmp_path.iterdir()) == [path]


def test_an_unmounted_partition_gets_no_new_file(tmp_path):
    with pytest.raises(BootConfigError, match="mounted"):
        write_boot_config(HIGH, tmp_path / "config.txt")
    assert not list(tmp_path.iterdir())


def test_the_command_follows_the_settings_and_guesses_no_polarity(tmp_path):
    settings, path = tmp_path / "door.toml", tmp_path / "config.txt"
    command = [sys.executable, "-m", "edge.hardware.boot", settings, path]
    path.write_text(STOCK)
    settings.write_text("[relay]\npin = 17\n")
    assert "active_high" in the_error(subprocess.run(command, capture_output=True, text=True))
    assert path.read_text() == STOCK
    settings.write_text("[relay]\npin = 17\nactive_high = false\n")
    subprocess.run(command, check=True)
    assert locks_at_boot(path.read_text(), LOW)
