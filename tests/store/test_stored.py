"""What a door stored in each format version opens whole. Never write these files again."""

import shutil
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from edge.domain.credentials import hash_pin
from edge.domain.rules import Factor
from edge.domain.schedule import parse_schedule
from edge.interfaces.web.password import read_password
from edge.store.entries import Query
from edge.store.rules import Rulebook
from edge.system.places import Places
from tests.service.test_commands import Owner

STORED = Path(__file__).with_name("stored") / "1"
SECRET = "corrèct horse"


@pytest.fixture(params=["in place", "from its backup"])
def owner(request, tmp_path):
    owner = Owner(tmp_path / "state")
    if request.param == "in place":
        shutil.copytree(STORED, owner.state)
    else:
        owner("restore", STORED / "door.backup", "--yes", typed=SECRET)
    return owner


def test_the_rules(owner):
    stored = Rulebook(Places.of(owner.state)).load()
    assert stored.lockdown
    assert stored.hold_schedule == parse_schedule("sat 09:00-13:00")
    assert stored.holidays == {date(2027, 12, 25)}
    assert stored.has_forgotten("gone")
    assert stored.withdrawn == {"12:346", "7:9", "7:10"}
    assert stored.holder(hash_pin("492817", stored.salt)) == stored.holder("12:345") == "résident"
    assert stored.people["résident"].consent.note == "signed a form"

    def refusal(name, when="2027-03-02 05:00"):
        local = datetime.fromisoformat(when).replace(tzinfo=ZoneInfo("Europe/Paris"))
        return replace(stored, lockdown=False).refusal(name, Factor.CARD, local)

    assert {name: refusal(name) for name in stored.people} == {
        "résident": None,
        "visitor": None,
        "suspended": "suspended",
        "revoked": "revoked",
    }
    assert stored.people["résident"].entry == "card-or-pin"
    assert refusal("visitor", "2027-03-01 13:00") == "not yet valid"
    assert refusal("visitor", "2027-03-02 07:00") == "outside the schedule"
    assert refusal("visitor", "2027-04-02 01:00") == "expired"


def test_the_journal(owner):
    first, *_, denial = owner.journal().read(Query(pictures=True))[:13]
    assert (first.event, first.person, first.by) == ("change", "résident", "owner")
    assert (denial.time, denial.reason) == (1_799_000_000.5, "no match")
    assert (denial.nearest, denial.score, denial.picture) == ("visitor", 1.25, b"a snapshot")


def test_the_pages_password():
    password = read_password(STORED)
    assert password.matches(SECRET)
    assert not password.matches("correct horse")
