"""The fault matrix on real processes. test_loop.py has the exact deadlines."""

import resource
import socket
import time
from contextlib import ExitStack

import pytest

from benchmarks.soak import card
from benchmarks.soak.faults import DISK, RECORDS, VISION, running_door, try_fault
from edge.domain.people import Standing
from edge.service.messages.door import TrustClock
from edge.service.messages.people import SetStanding
from edge.store.rules_file import read_copy
from edge.system.sockets import address_of
from tests.rig.board import LATENESS, wait_until
from tests.rig.porch import Porch

PULSE = 0.25


@pytest.mark.parametrize(
    "names",
    [
        ("camera stalled", "camera unplugged"),
        ("garbage frames", "vision killed"),
        ("vision stopped",),
    ],
    ids=", ".join,
)
def test_faces_are_known_again_after_a_fault(tmp_path, orl_household, empty_scene, names):
    with running_door(tmp_path, orl_household.bundle, empty_scene, PULSE) as porch:
        for name in names:
            assert try_fault(porch, VISION[name], in_mid_pulse=True).lateness < LATENESS, name
        porch.board.film(orl_household.resident_clip)
        # Just after the exit button a face is refused, but by name.
        assert porch.daemon.expect("unlock", "deny")["person"] == orl_household.resident


def test_the_disk_fails(tmp_path, orl_household, empty_scene):
    with ExitStack() as stack:
        try:
            stack.enter_context(card.mounted(tmp_path / "state"))
        except card.MountError as error:
            pytest.skip(f"needs to mount a tmpfs: {error}")
        porch = stack.enter_context(
            running_door(tmp_path, orl_household.bundle, empty_scene, PULSE)
        )
        for name, fault in DISK.items():
            assert try_fault(porch, fault, in_mid_pulse=True).lateness < LATENESS, name


def test_the_records_or_the_clock_go_wrong(tmp_path, orl_household, empty_scene):
    with running_door(tmp_path, orl_household.bundle, empty_scene, PULSE) as porch:
        for name, fault in RECORDS.items():
            assert try_fault(porch, fault, in_mid_pulse=True).lateness < LATENESS, name


def test_a_start_on_damaged_files_never_admits_more_than_before(board):
    porch = Porch(board, PULSE)
    porch.start("fault")
    porch.add("Ann", 1)
    porch.add("Bob", 2)
    porch.owner.ask(SetStanding("Bob", Standing.SUSPENDED))
    copies = [board.state / "rules.a", board.state / "rules.b"]

    def restart_with_damage(*files):
        wait_until(lambda: "journal" not in porch.status().alarms and board.places.journal.exists())
        porch.kill()
        for file in files:
            file.write_bytes(
                file.read_bytes().replace(b"suspended", b"allowed").replace(b"SQL", b"sql")
            )
        porch.start("alarm")
        wait_until(lambda: "bundle" in porch.status().alarms)

    for copy in copies:
        restart_with_damage(copy, board.places.journal)
        assert porch.refusal(2) == "suspended"
        porch.enter(1)
        wait_until(lambda copy=copy: read_copy(copy))

    restart_with_damage(*copies)
    assert "damaged" in porch.daemon.saw("alarm", 0, alarm="rules")["cause"]
    assert [porch.refusal(card) for card in (1, 2)] == ["unknown card or PIN"] * 2
    assert porch.leave() < PULSE + LATENESS


def test_a_stepped_clock_is_believed_once_someone_vouches_for_it(board):
    porch = Porch(board, PULSE)
    board.set_clock(-time.time(), synchronised=False)
    porch.start("fault")
    porch.add("Expired", 1, ends="2020-01-01")
    porch.add("Resident", 2)
    assert porch.refusal(1) == "clock not set"
    porch.enter(2)
    porch.daemon.saw("alarm", 0, alarm="clock")

    board.set_clock(0, synchronised=True)
    porch.daemon.expect("clear", alarm="clock")
    assert (porch.status().clock, porch.refusal(1)) == ("NTP", "expired")

    board.set_clock(1.5e9 - time.time(), synchronised=False)
    assert porch.refusal(1) == "clock not set"
    porch.owner.ask(TrustClock())
    porch.enter(1)


def test_commands_outlast_a_shortage_of_descriptors(board):
    porch = Porch(board, PULSE)
    board.wire()  # nothing to poll, since the pretend pins need descriptors and real ones do not
    board.environment["NOTIFY_SOCKET"] = str(board.folder / "absent")
    porch.start("fault")
    pid = porch.daemon.process.pid
    limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, limits[1]))
    with socket.socket(socket.AF_UNIX) as client, address_of(board.places.socket) as address:
        client.connect(address)  # an accept that is waiting has its descriptor already
        assert "Too many open files" in porch.daemon.expect("fault")["cause"]
    resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)
    assert porch.status().running
