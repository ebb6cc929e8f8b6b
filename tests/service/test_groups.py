"""Groups, searching and acting on many people, through the command line."""

import pytest

from edge.interfaces.client.connection import Client
from edge.service.messages.people import FindPeople, PeoplePage
from edge.system.errors import FacelatchError
from edge.system.places import Places
from tests.service.test_commands import Owner

DAYS, SATURDAY = "mon-fri 08:00-18:00", "sat 10:00-14:00"


@pytest.fixture
def owner(tmp_path):
    owner = Owner(tmp_path)
    owner("groups", "add", "Days", "--schedule", DAYS)
    owner("groups", "add", "Saturday", "--schedule", SATURDAY)
    owner("groups", "add", "Board")
    owner("people", "add", "Ann", "--card", "1:1", "--group", "days", "--group", "Board")
    owner("people", "add", "Zoë", "--card", "1:2", "--member-id", "M-7")
    return owner


def hours(owner, name="Ann"):
    return owner.people()[name]["hours"]


def test_hours_add_up_and_a_group_without_any_gives_none(owner):
    assert (hours(owner), owner.people()["Ann"]["groups"]) == (DAYS, ["Days", "Board"])
    owner("people", "set", "Ann", "--group", "Saturday", "--schedule", "sun 09:00-10:00")
    assert hours(owner) == f"sun 09:00-10:00; {DAYS}; {SATURDAY}"
    owner("groups", "set", "Board", "--schedule", "always")
    assert hours(owner) is None


@pytest.mark.parametrize(
    "command", [("groups", "remove", "Days"), ("people", "set", "Ann", "--remove-group", "Days")]
)
def test_losing_a_group_lifts_no_limit(owner, command):
    owner(*command)
    owner("people", "set", "Ann", "--schedule", "none")
    assert owner.people()["Ann"]["refusal"] == "no hours"
    owner("people", "set", "Ann", "--group", "Saturday")
    assert hours(owner) == SATURDAY
    owner("people", "set", "Ann", "--schedule", "always")
    assert hours(owner) is None


def test_many_are_changed_together_or_not_at_all(owner):
    with pytest.raises(FacelatchError, match="Nobody"):
        owner("people", "suspend", "Ann", "Nobody")
    assert owner.people()["Ann"]["standing"] == "allowed"
    owner("people", "set", "Ann", "Zoë", "--group", "Saturday")
    owner("people", "revoke", "--all-in", "Saturday")
    assert [(p["standing"], p["cards"]) for p in owner.people().values()] == [("revoked", [])] * 2
    owner("people", "forget", "--all-in", "Board", "--yes")
    assert list(owner.people()) == ["Zoë"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("groups", "add", "DAYS"), "already"),
        (("groups", "add", "a;b"), "semicolon"),
        (("groups", "set", "Days", "--schedule", ""), "cannot read"),
        (("people", "set", "Ann", "--group", "Nights"), "no group"),
        (("people", "set", "Ann", "--member-id", "m-7"), "belongs to Zoë"),
        (("people", "set", "Ann", "Zoë", "--card", "5"), "one person"),
        (("people", "set", "Ann", "--uses", "0"), "from 1 up"),
        (("people", "add", "Cy", "Di"), "one name"),
        (("people", "suspend"), "nobody"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(owner, command, cause):
    before = owner.people(), owner.lines("groups", "list")
    with pytest.raises(FacelatchError, match=cause):
        owner(*command)
    assert (owner.people(), owner.lines("groups", "list")) == before


@pytest.mark.parametrize("typed", ["zoe", "m-7", "1:2", "0000065538", "1,2"])
def test_someone_is_found_by_name_member_id_or_printed_card(owner, typed):
    assert [p["name"] for p in owner.lines("people", "list", "--search", typed)] == ["Zoë"]


def test_a_page_goes_on_where_the_last_ended_whatever_was_added(owner):
    door = Client(Places.of(owner.state))
    first = door.ask(FindPeople(limit=1), PeoplePage)
    owner("people", "add", "Aaron")
    second = door.ask(FindPeople(after=first.next, limit=1), PeoplePage)
    assert ([p.name for p in first.items + second.items], second.next) == (["Ann", "Zoë"], None)
