import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.control.door import STALE, Door
from edge.control.events import Deny, Lock, Unlock
from edge.visit.verdict import Reason, Verdict


def show(door, person, now):
    return door.judge(Verdict(Reason.MATCH, now, person), now)


def restart(door, now):
    door.vision_lost(now)
    door.vision_started(now + 1)


@pytest.fixture
def door():
    door = Door(pulse_seconds=3)
    door.vision_started(0)
    return door


def test_a_match_opens_for_one_pulse(door):
    verdict = Verdict(Reason.MATCH, 9.5, "Ann", 7.0, (1, 2, 3, 4))
    assert door.judge(verdict, 10) == Unlock("Ann", 7.0, (1, 2, 3, 4))
    assert [door.tick(now) for now in (12.99, 13, 14)] == [None, Lock(), None]


@pytest.mark.parametrize("reason", [reason for reason in Reason if reason is not Reason.MATCH])
def test_every_other_reason_denies(door, reason):
    assert door.judge(Verdict(reason, 10, "Ann", 7.0), 10) == Deny(reason, "Ann", 7.0, None)
    assert door.locks_at is None


@pytest.mark.parametrize("seen_at", [8.99, 10.01, math.nan, math.inf])
def test_a_match_that_is_not_from_the_last_second_is_dropped(door, seen_at):
    assert door.judge(Verdict(Reason.MATCH, seen_at, "Ann"), 10).reason == STALE
    assert door.locks_at is None


def test_a_grant_in_mid_pulse_is_reported_and_adds_no_second_pulse(door):
    show(door, "Ann", 10)
    assert show(door, "Bob", 11).person == "Bob"
    assert door.locks_at == 14


def test_shutting_reports_a_lock_only_after_an_unlock(door):
    assert door.shut() is None
    show(door, "Ann", 10)
    assert door.shut() == Lock()


@pytest.mark.parametrize("lifetime", [3, 30])
def test_restarts_give_someone_who_stays_no_further_pulse(door, lifetime):
    show(door, "Ann", 1)
    for count in range(1, 20):
        restart(door, count * lifetime)
        assert show(door, "Ann", count * lifetime + 2).reason == Reason.ALREADY_OPENED


def test_that_holds_across_processes_that_saw_nothing(door):
    show(door, "Ann", 1)
    restart(door, 5)
    door.vision_lost(7)
    restart(door, 40)
    assert show(door, "Ann", 42).reason == Reason.ALREADY_OPENED


def test_after_a_restart_others_and_new_visits_open(door):
    show(door, "Ann", 1)
    show(door, "Cy", 2)
    restart(door, 5)
    assert isinstance(show(door, "Bob", 7), Unlock)
    assert isinstance(show(door, "Ann", 7), Deny)
    assert isinstance(show(door, "Ann", 11), Unlock)
    assert isinstance(show(door, "Cy", 17), Unlock)


def test_someone_seen_to_have_left_is_not_held_at_the_next_restart(door):
    show(door, "Ann", 1)
    restart(door, 5)
    restart(door, 60)
    assert isinstance(show(door, "Ann", 62), Unlock)


@given(st.lists(st.tuples(st.floats(0, 5), st.sampled_from([*Reason, None]), st.floats(-1, 2))))
def test_it_is_open_only_within_a_pulse_of_a_fresh_match(steps):
    door, now, matched_at = Door(pulse_seconds=3), 0.0, -math.inf
    for wait, reason, age in steps:
        now += wait
        door.tick(now)
        if reason is None:
            restart(door, now)
        else:
            verdict = Verdict(reason, now - age, "Ann")
            door.judge(verdict, now)
            if reason is Reason.MATCH and 0 <= now - verdict.seen_at <= 1:
                matched_at = now
        assert door.locks_at is None or now < door.locks_at <= matched_at + 3
