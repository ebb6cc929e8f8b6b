"""Schedules, visitors, credentials and names."""

import time
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.domain import edits
from edge.domain.credentials import Card, Factor, check_pin, parse_card
from edge.domain.errors import AmbiguousNameError, NameTakenError
from edge.domain.rules import Rules
from edge.domain.schedule import Window, describe, parse_schedule
from edge.system.errors import FacelatchError
from tests.rig.people import add, edit, installed

PARIS = ZoneInfo("Europe/Paris")


def refusal(rules, when="2027-03-01 12:00", name="Ann"):
    return rules.refusal(
        rules.people.find(name).id, Factor.FACE, datetime.fromisoformat(when).replace(tzinfo=PARIS)
    )


def admitted_minutes(rules, day, zone=PARIS):
    start = datetime.fromisoformat(day).replace(tzinfo=UTC) - timedelta(hours=12)
    times = [start + timedelta(minutes=count) for count in range(36 * 60)]
    local = [datetime.fromtimestamp(each.timestamp(), zone) for each in times]
    ann = rules.people.find("Ann").id
    return sum(rules.refusal(ann, Factor.FACE, each) is None for each in local)


@pytest.fixture
def rules():
    return installed(Rules(), ["Ann", "Bob"])


@pytest.mark.parametrize(
    "typed",
    [
        "mon-fri 08:00-18:00",
        "  Monday \u2013 Friday   8:00 \u2014 18:00 ",
        "weekdays 8am to 6pm",
        "MON,TUE, wed thurs; Fri: 08.00-18.00;",
        "mo-fr\u00a08-18",
    ],
)
def test_a_schedule_as_people_type_it(typed):
    assert describe(parse_schedule(typed)) == "mon-fri 08:00-18:00"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("mon-fri 9-5", "morning or evening"),
        ("mon 9:00-5:30", "morning or evening"),
        ("mon 9-12 1-5", "morning or evening"),
        ("mon 2:00-6:00", "morning or evening"),
        ("mon 9-5pm", "morning or evening"),
        ("mon 08:00-08:00", "whole day"),
        ("mon 08:00-25:00", "not a time"),
        ("mon 08:60-09:00", "not a time"),
        ("mon 0800-1800", "start and an end"),
        ("mon 08:00", "start and an end"),
        ("lundi 08:00-18:00", "not a day"),
        ("daily except sun 08:00-18:00", "not a day"),
        ("08:00-18:00 mon", "days must come before"),
        ("mon 08:00-18:00, sat", "end with hours"),
        ("mon " * 300, "at most"),
    ],
)
def test_a_schedule_that_is_in_doubt_is_refused(typed, cause):
    with pytest.raises(FacelatchError, match=cause):
        parse_schedule(typed)


@settings(derandomize=True)
@given(st.sets(st.integers(0, 7), min_size=1), st.integers(0, 1439), st.integers(1, 1439))
def test_a_printed_schedule_reads_back_the_same(days, start, length):
    schedule = (Window(tuple(sorted(days)), start, start + length),)
    assert parse_schedule(describe(schedule)) == schedule


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("2027-03-05 21:59", "outside the schedule"),
        ("2027-03-05 22:00", None),
        ("2027-03-06 05:59", None),
        ("2027-03-06 06:00", "outside the schedule"),
        ("2027-03-05 03:00", "outside the schedule"),
        ("2027-03-08 00:30", None),
        ("2027-03-12 23:00", "holiday"),
        ("2027-03-13 03:00", "outside the schedule"),
        ("2027-03-12 10:30", None),
    ],
)
def test_nights_belong_to_the_day_they_start_and_holidays_have_their_own_hours(
    rules, when, expected
):
    rules = edit(rules, schedule="fri 22:00-06:00; sun 23:00-01:00; holidays 10:00-11:00")
    assert refusal(replace(rules, holidays=frozenset({date(2027, 3, 12)})), when) == expected


@pytest.fixture(params=["site", "system"])
def zone(request, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Paris" if request.param == "system" else "Asia/Tokyo")
    time.tzset()
    yield PARIS if request.param == "site" else None
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("day", "hours"), [("2027-03-21", 8), ("2027-03-28", 7), ("2027-10-31", 9)]
)
def test_a_night_shift_follows_the_wall_clock_through_its_changes(rules, zone, day, hours):
    assert admitted_minutes(edit(rules, schedule="sat 22:00-06:00"), day, zone) == 60 * hours


def test_a_visit_that_ends_in_the_repeated_hour_ends_the_first_time(rules, zone):
    rules = edit(rules, starts="2027-10-31 00:00", ends="2027-10-31 02:30")
    assert admitted_minutes(rules, "2027-10-31", zone) == 150


def test_a_visitor_has_the_whole_of_the_last_day_and_needs_a_known_clock(rules):
    rules = edit(rules, starts="2027-03-01", ends="2027/3/2")
    times = ["2027-02-28 23:59", "2027-03-01 00:00", "2027-03-02 23:59", "2027-03-03 00:00"]
    assert [refusal(rules, when) for when in times] == ["not yet valid", None, None, "expired"]
    people = map(rules.people.find, ("Ann", "Bob"))
    assert [rules.refusal(person.id, Factor.FACE, None) for person in people] == [
        "clock not set",
        None,
    ]


@pytest.mark.parametrize("typed", ["01/02/2027", "2027-02-30", "tomorrow", "2027-03-01 5pm"])
def test_a_date_that_is_in_doubt_is_refused(rules, typed):
    with pytest.raises(FacelatchError, match="year first"):
        edit(rules, ends=typed)


@pytest.mark.parametrize("typed", ["123:45678", "123,45678", " 123 / 45678", "0008106606"])
def test_a_card_as_it_is_printed(typed):
    assert parse_card(typed) == Card("123:45678")


@pytest.mark.parametrize(
    "pin", ["4928", "123456", "000000", "121212", "987654", "49281x", "٤٩٢٨١٧"]
)
def test_a_weak_or_untypable_pin_is_refused(pin):
    with pytest.raises(FacelatchError):
        check_pin(pin)


@pytest.mark.parametrize("fields", [{"pin": "492817"}, {"add_cards": ("1:1",)}])
def test_two_people_cannot_share_a_card_or_a_pin(rules, fields):
    with pytest.raises(FacelatchError):
        edit(edit(rules, **fields), "Bob", **fields)


def test_names_are_found_in_any_case_and_composition_unless_that_is_ambiguous():
    people = installed(Rules(), ["Zoë Roy", "ann", "Ann"]).people
    assert [people.find(typed).name for typed in (" zoe\u0308  roy", "ann")] == ["Zoë Roy", "ann"]
    with pytest.raises(AmbiguousNameError):
        people.find("ANN")


@pytest.mark.parametrize("twin", ["An\u200bn", "Ann\u2060", "\ufeffAnn", "A\u00adnn", "Ann\u3164"])
def test_an_invisible_character_makes_no_twin_that_a_command_could_miss(rules, twin):
    assert rules.people.find(twin).name == "Ann"
    with pytest.raises(NameTakenError):
        edits.added(rules, "p-000000000000", twin)
    with pytest.raises(AmbiguousNameError):
        installed(rules, ["Ann", twin]).people.find("Ann")


@pytest.mark.parametrize("name", ["(forgotten)", "(Forgotten)\u200b", "p-0123456789ab", "\u200b"])
def test_a_name_cannot_pass_for_something_else(rules, name):
    with pytest.raises(FacelatchError):
        add(rules, name)
