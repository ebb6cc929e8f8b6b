"""A smart lock's driver, and the door behind it, on a pretend clock."""

import random

import pytest

from edge.domain.bolt import LEASE_SECONDS, BoltOrder, BoltReport, BoltState
from edge.domain.door.bolt_driver import (
    DOUBT_SECONDS,
    MISSED,
    OPENED_LATE,
    START_SECONDS,
    BoltDriver,
    Failure,
)
from edge.domain.door.position import BOLT_REPORT_SECONDS
from tests.domain.bench import Bench

LOCKED, UNLOCKED = BoltState.LOCKED, BoltState.UNLOCKED
PULSE = ANSWER = 10
STEP = 0.25
SMART = {"mqtt": {"host": "b"}, "smart_lock": {"preset": "zigbee2mqtt", "topic": "a/b"}}


class Rig:
    def __init__(self, *, in_doubt=False):
        self.now, self.pulse_ends, self.sent = 100.0, None, []
        self.driver = BoltDriver(PULSE, ANSWER, self.now, in_doubt=in_doubt)
        self.driver.connected(self.now)
        self.wait(STEP)
        self.hear(LOCKED, retained=True)
        self.sent.clear()

    def wait(self, seconds, *, door_runs=True, line_works=True):
        driver = self.driver
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            if self.pulse_ends and self.now >= self.pulse_ends:
                self.pulse_ends = None
            if door_runs:
                driver.obey(BoltOrder(self.now, self.pulse_ends), self.now)
            driver.tick(self.now)
            if line_works and driver.wants_lock(self.now):
                driver.lock_sent(self.now)
                self.sent.append("lock")
            if line_works and driver.wants_unlock(self.now):
                driver.unlock_sent(self.now)
                self.sent.append("unlock")

    def grant(self, **conditions):
        self.pulse_ends = self.now + PULSE
        self.wait(STEP, **conditions)

    def hear(self, state, **how):
        self.driver.hear(state, self.now, **how)

    @property
    def failure(self):
        return self.driver.failure(self.now)


def test_two_visitors_share_one_unlock_and_leave_no_doubt():
    rig = Rig()
    rig.grant()
    rig.grant()
    rig.hear(UNLOCKED)
    rig.wait(PULSE)
    rig.hear(LOCKED)
    rig.hear(UNLOCKED)
    rig.wait(600)
    assert (rig.sent, rig.driver.faults) == (["unlock", "lock"], [])
    assert (rig.driver.by_hand, rig.failure) == (True, None)


def test_a_pulse_that_cannot_start_in_time_is_dropped():
    rig = Rig()
    rig.grant(line_works=False)
    rig.wait(START_SECONDS, line_works=False)
    rig.wait(PULSE)
    assert (rig.sent, rig.driver.faults) == ([], [MISSED])


def test_a_stalled_door_is_locked_and_its_pulse_does_not_resume():
    rig = Rig()
    rig.grant()
    rig.wait(LEASE_SECONDS + STEP, door_runs=False)
    rig.wait(1)
    assert rig.sent == ["unlock", "lock"]


def test_locking_is_retried_until_it_is_confirmed():
    rig = Rig()
    rig.grant()
    rig.hear(UNLOCKED)
    rig.wait(PULSE + 3600)
    assert (rig.sent.count("lock") > 60, rig.failure) == (True, Failure.SILENT)
    rig.hear(UNLOCKED)
    assert rig.failure is Failure.NOT_LOCKED
    rig.hear(LOCKED)
    rig.sent.clear()
    rig.wait(600)
    assert (rig.sent, rig.failure) == ([], None)


@pytest.mark.parametrize(("pause", "is_late"), [(1, True), (DOUBT_SECONDS + 1, False)])
def test_an_opening_after_an_unanswered_unlock_is_not_taken_for_a_hand(pause, is_late):
    rig = Rig()
    rig.grant()
    rig.wait(PULSE)
    rig.hear(LOCKED)  # as a bridge says from its memory
    rig.wait(pause)
    rig.sent.clear()
    rig.hear(UNLOCKED)
    rig.wait(STEP)
    assert (rig.sent, rig.driver.faults) == (["lock"] * is_late, [OPENED_LATE] * is_late)


def test_a_retained_state_confirms_nothing_after_a_crash_in_doubt():
    rig = Rig(in_doubt=True)
    rig.wait(ANSWER)
    assert (rig.sent, rig.failure) == (["lock"], Failure.SILENT)


@pytest.mark.parametrize(("pause", "is_locked"), [(30, True), (600, False)])
def test_a_retained_state_that_the_lock_contradicts_has_confirmed_nothing(pause, is_locked):
    rig = Rig()  # after a power cut: the broker has an old state, and the bridge is not up yet
    rig.wait(pause)
    rig.hear(UNLOCKED)
    rig.wait(STEP)
    assert (rig.sent, rig.driver.by_hand) == (["lock"] * is_locked, not is_locked)
    rig.hear(LOCKED)
    rig.hear(UNLOCKED)
    assert rig.driver.by_hand


@pytest.mark.parametrize("seed", range(20))
def test_whatever_happens_it_unlocks_only_on_time_and_locks_last(seed):
    rig, chance, granted = Rig(), random.Random(seed), 0
    for _ in range(300):
        conditions = {"door_runs": chance.random() < 0.7, "line_works": chance.random() < 0.6}
        for _ in range(chance.randrange(12)):
            before = rig.sent.count("unlock")
            rig.wait(STEP, **conditions)
            assert rig.sent.count("unlock") == before or rig.now - granted <= START_SECONDS
        if chance.random() < 0.2:
            granted, rig.pulse_ends = rig.now, rig.now + PULSE
        if chance.random() < 0.3:
            rig.hear(chance.choice([LOCKED, UNLOCKED, BoltState.JAMMED]))
    rig.wait(2 * PULSE)
    assert rig.sent[-1] == "lock"


def test_leaving_by_hand_is_no_forced_door_and_opens_nothing():
    bench = Bench(**SMART)
    bench.door.hear_of_bolt(BoltReport(LOCKED), bench.steady)
    bench.switch("door_contact", True)
    bench.wait(1)
    bench.door.hear_of_bolt(BoltReport(UNLOCKED, by_hand=True), bench.steady)
    bench.wait(0)
    bench.wait(BOLT_REPORT_SECONDS)
    bench.face("Ann")
    assert (bench.alarms, bench.last("deny").reason) == (set(), "just left")


def test_a_door_that_opens_on_a_closed_bolt_is_forced_however_briefly():
    bench = Bench(**SMART)
    bench.door.hear_of_bolt(BoltReport(LOCKED), bench.steady)
    bench.press("door_contact")
    bench.wait(BOLT_REPORT_SECONDS)
    assert (bench.last("alarm").alarm, bench.alarms) == ("forced open", set())


def test_a_lockdown_locks_what_was_opened_by_hand():
    bench, rig = Bench(**SMART), Rig()
    rig.hear(LOCKED)
    rig.hear(UNLOCKED)
    bench.set_mode(lockdown=True)
    rig.driver.obey(bench.door.latch.order(rig.now), rig.now)
    assert rig.driver.wants_lock(rig.now)


@pytest.mark.parametrize("press_to_scan", [False, True])
def test_a_ring_starts_a_scan_only_if_it_is_meant_to(press_to_scan):
    mqtt = {"host": "b", "doorbell": {"press_to_scan": press_to_scan}}
    bench = Bench(mqtt=mqtt, scan_button={"pin": 10})
    bench.door.ring(bench.steady)
    bench.face("Ann")
    assert (bench.last("doorbell").kind, bench.released) == ("doorbell", press_to_scan)
