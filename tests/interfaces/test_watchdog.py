"""The doctor reports the hardware watchdog that is armed, not the one that was asked for."""

import os

import pytest

from edge.hardware.host import Host
from edge.interfaces.doctor.door_state import DoorState
from edge.interfaces.doctor.pi import check_board
from tests.interfaces.test_setup import Pi

NEVER = 2**64 - 1
SYSTEMCTL = """#!/bin/sh
case $2 in
--property=RuntimeWatchdogUSec) echo {} ;;
--property=WatchdogLastPingTimestampMonotonic) echo {} ;;
esac
"""


@pytest.mark.parametrize(
    ("asked", "pinged", "state", "result", "finding"),
    [
        ("1min", NEVER, "inactive", "warn", "asks for 1min, but no watchdog is armed"),
        ("1min", NEVER, None, "warn", "asks for 1min, but no watchdog is armed"),
        ("1min", 5_000_000, "active", "ok", "after 15 s"),
        ("14s", 5_000_000, None, "ok", "after 14s"),
        ("0", NEVER, "inactive", "warn", "no hardware watchdog is set"),
    ],
)
def test_the_watchdog_is_read_back(tmp_path, monkeypatch, asked, pinged, state, result, finding):
    pi = Pi(tmp_path)
    pi.put("proc/device-tree/model", "Raspberry Pi 4 Model B\0")
    pi.put("bin/systemctl", SYSTEMCTL.format(asked, pinged))
    if state:
        pi.put("sys/class/watchdog/watchdog0/state", f"{state}\n")
        pi.put("sys/class/watchdog/watchdog0/timeout", "15\n")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    checks = check_board(DoorState(pi.places, Host(tmp_path), None, None, in_use=False))
    [check] = [check for check in checks if check.name == "watchdog"]
    assert check.result == result
    assert finding in check.finding
