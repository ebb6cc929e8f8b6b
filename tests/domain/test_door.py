import math

import msgspec
import pytest
from msgspec.structs import replace

from edge.domain.credentials import Card
from edge.domain.events import Deny, Lock, Unlock
from edge.domain.people import AuthMode, Standing
from edge.domain.rules import Mode
from edge.domain.schedule import parse_schedule
from edge.domain.verdict import Reason
from edge.system.settings.config import Config
from tests.domain.bench import ANN, Bench, person
from tests.domain.machine import explore

MAGLOCK = {"kind": "fail-safe"}


@pytest.fixture
def bench():
    return Bench()


def test_no_sequence_of_events_unlocks_without_cause_or_bars_the_way_out():
    assert explore(150) > 3000


class TestFaces:
    def test_a_match_opens_for_one_pulse(self, bench):
        bench.face("Ann", age=0.5)
        bench.wait(2.99)
        assert bench.events == [Unlock("face", "Ann", 7.0, (1, 2, 3, 4), person_id="Ann")]
        bench.wait(0.011)
        assert bench.events[1:] == [Lock("pulse ended")]

    @pytest.mark.parametrize("reason", [reason for reason in Reason if reason is not Reason.MATCH])
    def test_every_other_reason_denies(self, bench, reason):
        bench.face("Ann", reason=reason)
        assert bench.events == [Deny(reason, None, "Ann", 7.0, (1, 2, 3, 4), nearest_id="Ann")]

    @pytest.mark.parametrize("age", [1.01, -0.01, math.nan, -math.inf])
    def test_a_stale_match_is_dropped_and_the_face_is_judged_again(self, bench, age):
        bench.face("Ann", age)
        assert (bench.last("deny").reason, bench.released, len(bench.looks)) == ("stale", False, 1)

    def test_a_face_that_the_rules_no_longer_hold_names_nobody(self, bench):
        bench.edit("Ann", face=None)
        bench.face("Ann")
        assert bench.events == [Deny("no match", box=(1, 2, 3, 4))]

    def test_pulses_never_add_up(self, bench):
        bench.face("Ann")
        bench.wait(1)
        bench.face("Bob")
        assert bench.door.latch.next_deadline == bench.steady + 3

    def test_revoking_ends_that_persons_pulse_and_no_other(self, bench):
        bench.face("Ann")
        bench.edit("Bob", standing=Standing.REVOKED)
        assert bench.released
        bench.edit("Ann", standing=Standing.REVOKED)
        assert bench.last("lock").reason == "revoked"

    def test_someone_who_is_allowed_as_they_wait_is_judged_again(self, bench):
        bench.edit("Ann", face=replace(ANN.face, approved=False))
        bench.face("Ann")
        bench.edit("Bob", standing=Standing.REVOKED)
        assert bench.looks == []
        bench.edit("Ann", face=ANN.face)
        assert (len(bench.looks), bench.released) == (1, False)

    def test_press_to_scan_ignores_faces_until_pressed(self):
        bench = Bench(scan_button={"pin": 9})
        bench.face("Ann")
        assert not bench.released
        bench.press("scan_button")
        assert bench.looks == [bench.steady + 10]
        bench.face("Ann")
        assert bench.released
        bench.wait(10.5)
        bench.face("Bob")
        assert not bench.released


class TestVisionRestarts:
    def restart(self, bench, after):
        bench.wait(after)
        bench.door.gate.lingering.vision_lost(bench.steady)
        bench.wait(1)
        bench.door.gate.lingering.vision_started(bench.steady)

    @pytest.mark.parametrize("lifetime", [3, 30])
    def test_someone_who_stays_gets_no_further_pulse(self, bench, lifetime):
        bench.face("Ann")
        for _ in range(20):
            self.restart(bench, lifetime)
            bench.face("Ann")
            assert not bench.released

    def test_that_holds_across_processes_that_saw_nothing(self, bench):
        bench.face("Ann")
        self.restart(bench, 4)
        bench.door.gate.lingering.vision_lost(bench.steady)
        self.restart(bench, 40)
        bench.face("Ann")
        assert bench.last("deny").reason == Reason.ALREADY_OPENED

    def test_others_and_new_visits_open(self, bench):
        bench.face("Ann")
        self.restart(bench, 4)
        for name in ("Bob", "Ann", "Ann"):
            bench.face(name)
        assert [event.kind for event in bench.events[-3:]] == ["unlock", "deny", "unlock"]

    def test_someone_seen_to_have_left_is_not_held_at_the_next_restart(self, bench):
        bench.face("Ann")
        self.restart(bench, 4)
        self.restart(bench, 60)
        bench.face("Ann")
        assert bench.released


class TestExitButton:
    def test_held_down_it_gives_one_pulse_and_then_an_alarm(self, bench):
        bench.switch("exit_button", True)
        bench.wait(3)
        assert (bench.released, bench.alarms) == (False, set())
        bench.wait(7)
        assert (bench.released, bench.alarms) == (False, {"exit button stuck"})
        bench.switch("exit_button", False)
        assert (bench.released, bench.alarms) == (False, set())

    def test_down_at_start_it_gives_none(self, bench):
        bench.start(bench.door.rules, exit_button=True)
        assert not bench.released
        bench.wait(10)
        assert bench.alarms == {"exit button stuck"}

    def test_whoever_leaves_cannot_reopen_by_looking_back_but_a_card_can(self, bench):
        bench.press("exit_button")
        bench.switch("door_contact", True)
        bench.wait(9)
        bench.switch("door_contact", False)
        bench.wait(7)
        bench.face("Ann")
        assert (bench.released, bench.last("deny").reason) == (False, "just left")
        bench.show("1:1")
        assert bench.released
        bench.wait(4)
        bench.face("Ann")
        assert bench.released


class TestContact:
    def test_it_relocks_on_closing(self, bench):
        bench.face("Ann")
        bench.press("door_contact")
        assert (bench.last("lock").reason, bench.alarms) == ("door closed", set())

    def test_closing_on_someone_who_has_just_been_granted_keeps_their_pulse(self, bench):
        bench.face("Ann")
        bench.switch("door_contact", True)
        bench.face("Bob")
        bench.switch("door_contact", False)
        assert bench.released

    @pytest.mark.parametrize(("after_lock", "alarms"), [(1, set()), (2.5, {"forced open"})])
    def test_forced_open(self, bench, after_lock, alarms):
        bench.face("Ann")
        bench.wait(3)
        bench.wait(after_lock)
        bench.switch("door_contact", True)
        assert bench.alarms == alarms
        bench.switch("door_contact", False)
        assert bench.alarms == set()

    def test_open_at_start_is_held_and_not_forced(self, bench):
        bench.start(bench.door.rules, door_contact=True)
        bench.wait(29)
        assert bench.alarms == set()
        bench.wait(1)
        assert bench.alarms == {"held open"}

    def test_a_door_that_is_held_open_on_purpose_may_stand_open(self, bench):
        bench.set_mode(hold=600)
        bench.switch("door_contact", True)
        bench.wait(599)
        bench.wait(10)
        assert bench.alarms == set()
        bench.wait(21)
        assert bench.alarms == {"held open"}


class TestFireTamperAndBell:
    @pytest.mark.parametrize(
        ("tables", "released"),
        [
            ({}, False),
            ({"lock": MAGLOCK}, True),
            ({"fire": {"pin": 7, "releases": True}}, True),
            ({"lock": MAGLOCK, "fire": {"pin": 7, "releases": False}}, False),
        ],
    )
    def test_fire_releases_only_a_fail_safe_lock_by_default_even_in_lockdown(
        self, tables, released
    ):
        bench = Bench(**tables)
        bench.set_mode(lockdown=True)
        bench.switch("fire", True)
        bench.wait(9999)
        assert (bench.released, bench.alarms) == (released, {"fire"})
        bench.switch("fire", False)
        assert (bench.released, bench.alarms) == (False, set())

    def test_tamper_and_bell_are_reported_and_open_nothing(self, bench):
        bench.press("tamper")
        bench.press("doorbell")
        assert [event.kind for event in bench.events] == ["alarm", "clear", "doorbell"]

    @pytest.mark.parametrize(
        ("tables", "cause"),
        [
            ({"fire": {"pin": 7, "releases": True}}, "continuous_duty"),
            ({"relay": {"pin": 7}, "buzzer": {"pin": 7}}, "both GPIO 7"),
            ({"wiegand": {"d0": 7, "d1": 7}}, "both GPIO 7"),
            ({"site": {"time_zone": "Paris"}}, "Europe/Paris"),
        ],
    )
    def test_unsafe_settings_are_refused(self, tables, cause):
        with pytest.raises(msgspec.ValidationError, match=cause):
            msgspec.convert(tables, Config)


class TestModes:
    def test_lockdown_ends_a_grant_but_not_the_way_out(self, bench):
        bench.face("Ann")
        bench.set_mode(lockdown=True)
        bench.show("1:1")
        assert not bench.door.command("owner", bench.now)
        assert not bench.released
        bench.press("exit_button")
        bench.set_mode(lockdown=True)
        assert bench.released

    def test_a_hold_needs_a_lock_that_is_fit_for_it(self):
        bench = Bench(lock={})
        bench.set_mode(hold=600)
        assert not bench.released

    def test_a_hold_survives_a_restart_and_ends_on_time_whatever_the_clock_does(self, bench):
        bench.set_mode(hold=600)
        bench.clock_known = False
        bench.start(bench.door.rules)
        bench.wait(599)
        assert bench.released
        bench.wait(1)
        assert (bench.released, bench.door.mode) == (False, Mode.NORMAL)

    def test_after_a_reboot_a_hold_waits_for_the_clock(self, bench):
        bench.set_mode(hold=600)
        bench.boot, bench.steady, bench.clock_known = "second", 101, False
        bench.start(bench.door.rules)
        assert not bench.released
        bench.clock_known = True
        bench.wait(599)
        assert bench.released
        bench.wait(1)
        assert not bench.released

    def test_a_scheduled_hold_runs_from_the_first_entry_to_the_end_of_its_hours(self, bench):
        bench.change(hold_schedule=parse_schedule("mon 11:00-13:00"))
        bench.press("exit_button")
        bench.face("Eve")
        bench.wait(60)
        assert not bench.released
        bench.face("Ann")
        bench.wait(3500)
        assert bench.released
        bench.wait(40)
        assert not bench.released

    def test_mode_normal_calls_off_only_those_hours(self, bench):
        bench.change(hold_schedule=parse_schedule("daily 11:00-13:00"))
        bench.face("Ann")
        bench.set_mode()
        bench.start(bench.door.rules)
        for wait, held in ((10, False), (43200, False), (43200, True)):
            bench.wait(wait)
            bench.face("Ann")
            bench.wait(4)
            assert bench.released is held


class TestCardsAndPins:
    @pytest.mark.parametrize(
        ("entry", "opening"),
        [
            (AuthMode.ANY, {"f", "c", "p", "fc", "cf", "fp", "pf", "cp", "ff"}),
            (AuthMode.CARD_OR_PIN, {"c", "p", "fc", "cf", "fp", "pf", "cp"}),
            (AuthMode.FACE_AND_CARD, {"fc", "cf"}),
            (AuthMode.FACE_AND_PIN, {"fp", "pf"}),
        ],
    )
    def test_what_each_kind_of_entry_takes(self, entry, opening):
        def opens(shown):
            bench = Bench([replace(ANN, auth_mode=entry)])
            for letter in shown:
                bench.face("Ann") if letter == "f" else bench.show(
                    {"c": "1:1", "p": b"ann"}[letter]
                )
            return bench.released

        assert set(filter(opens, ["f", "c", "p", "fc", "cf", "fp", "pf", "cp", "ff"])) == opening

    def test_a_card_with_a_stated_length_opens_for_no_other(self, bench):
        bench.edit("Ann", cards=(Card("1:1", 26),))
        bench.show("1:1/34")
        assert not bench.released
        bench.show("1:1/26")
        assert bench.released

    def test_both_must_be_one_persons_and_come_together(self):
        pair = {"auth_mode": AuthMode.FACE_AND_CARD}
        bench = Bench([person("Ann", "1:1", **pair), person("Bob", "2:2", **pair)])
        bench.face("Ann")
        assert bench.last("prompt").reason == "show your card"
        bench.show("2:2")
        bench.wait(21)
        assert {event.reason for event in bench.events[-2:]} == {
            "face without card",
            "card without face",
        }
        bench.show("1:1")
        bench.edit("Ann", cards=())
        bench.face("Ann")
        assert not any(event.kind == "unlock" for event in bench.events)

    def test_guessing_pauses_the_keypad_but_not_faces_cards_or_the_exit(self, bench):
        for _ in range(5):
            bench.show(b"wrong")
        bench.show(b"ann")
        assert (bench.released, bench.alarms) == (False, {"guessing"})
        bench.show("1:1")
        assert bench.released
        bench.wait(30)
        bench.show(b"ann")
        assert (bench.released, bench.alarms) == (True, set())

    @pytest.mark.parametrize("period", [5, 901, 1801, 3601])
    def test_a_day_of_guessing_gets_about_a_hundred_tries_at_any_pace(self, bench, period):
        for _ in range(86400 // period):
            bench.show(b"wrong")
            bench.show(b"ann")
            bench.wait(period)
        assert 0 < sum(event == Deny("wrong PIN") for event in bench.events) <= 105
