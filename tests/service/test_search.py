"""The filters that ask the rules once for many people agree with asking for each."""

from datetime import datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from edge.domain.credentials import Face, card_of
from edge.domain.groups import Group
from edge.domain.people import AuthMode, Person, Roster, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import parse_hours
from edge.service.directory import Directory
from edge.service.listings import refusal_now
from edge.service.search import by_refusal

CLOCKS_GO_BACK = datetime(2027, 10, 31, 2, 30, tzinfo=ZoneInfo("Europe/Paris"))
GROUPS = {
    "nights": Group("nights", "Nights", parse_hours("daily 00:00-06:00")),
    "days": Group("days", "Days", parse_hours("daily 08:00-18:00")),
    "all": Group("all", "All", parse_hours("always")),
    "none": Group("none", "None", parse_hours("never")),
    "label": Group("label", "Label"),
}


@pytest.fixture(scope="module")
def rules():
    wall = CLOCKS_GO_BACK.replace(tzinfo=None)
    dates = [None, *(wall + timedelta(minutes=m) for m in (-9999, -2000, -10, 10, 50, 2000))]
    choices = {
        "starts": dates,
        "ends": dates,
        "groups": [
            (),
            *((name,) for name in (*GROUPS, "gone")),
            ("label", "days"),
            ("days", "nights"),
        ],
        "standing": [Standing.ALLOWED, Standing.SUSPENDED],
        "auth_mode": [AuthMode.ANY, AuthMode.FACE_AND_CARD],
        "uses_left": [None, 0],
    }
    people = (
        Person(
            f"p{n}",
            f"Person {n}",
            cards=(card_of(n),) if n % 5 else (),
            face=Face(f"f{n}", approved=n % 7 > 1) if n % 7 else None,
            **dict(zip(choices, values, strict=True)),
        )
        for n, values in enumerate(product(*choices.values()), 1)
    )
    return Rules(people=Roster(people), groups=GROUPS)


@pytest.mark.parametrize("local", [None, CLOCKS_GO_BACK, CLOCKS_GO_BACK.replace(fold=1)])
def test_those_who_may_enter_are_those_whom_the_rules_do_not_refuse(rules, local):
    rows = Directory().rows(rules)
    admitted = [row for row in rows if not refusal_now(rules, row.person, local)]
    assert 0 < len(admitted) < len(rows)
    assert by_refusal(rules, rows, local, wanted=False) == admitted


def test_an_index_that_follows_changes_equals_a_fresh_one(rules):
    directory, people = Directory(), list(rules.people.values())
    directory.index(rules)
    moved = [replace(p, name="Moved", groups=("label",), face=None) for p in people[::3]]
    later = replace(rules, people=rules.people.updated(moved, without=["p2", "p8"]))
    assert directory.index(later) == Directory().index(later)
