"""What a door stored in each format version opens whole. Never write these files again."""

import hashlib
import json
import shutil
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from edge.domain.credentials import Factor, hash_pin
from edge.domain.schedule import parse_schedule
from edge.store.entries import Query
from edge.store.migration import read_version_1
from edge.store.rules import RulesStore
from edge.system.moment import OwnerTime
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
    stored = RulesStore(Places.of(owner.state)).load()
    assert stored.lockdown
    assert stored.hold_schedule == parse_schedule("sat 09:00-13:00")
    assert stored.holidays == {date(2027, 12, 25)}
    assert stored.has_forgotten_name("gone")
    assert stored.withdrawn == {"12:346", "7:9", "7:10"}
    resident = stored.people.find("résident")
    assert stored.people.holder(hash_pin("492817", resident.pin.salt).key) == resident
    assert stored.people.holder("12:345") == resident
    assert resident.consent.note == "signed a form"

    def refusal(name, when="2027-03-02 05:00"):
        local = datetime.fromisoformat(when).replace(tzinfo=ZoneInfo("Europe/Paris"))
        return replace(stored, lockdown=False).refusal(
            stored.people.find(name).id, Factor.CARD, local
        )

    assert {p.name: refusal(p.name) for p in stored.people.values()} == {
        "résident": None,
        "visitor": None,
        "suspended": "suspended",
        "revoked": "revoked",
    }
    assert resident.auth_mode == "card-or-pin"
    assert refusal("visitor", "2027-03-01 13:00") == "not yet valid"
    assert refusal("visitor", "2027-03-02 07:00") == "outside the schedule"
    assert refusal("visitor", "2027-04-02 01:00") == "expired"


def test_the_journal(owner):
    first, *_, denial = owner.journal().read(Query(pictures=True))[:13]
    assert (first.event, first.person, first.by) == ("change", "résident", "owner")
    assert (denial.time, denial.reason) == (1_799_000_000.5, "no match")
    assert (denial.nearest, denial.score, denial.picture) == ("visitor", 1.25, b"a snapshot")


def test_old_entries_follow_a_rename_and_go_at_a_forgetting(owner):
    before = owner.lines("log", "--person", "résident")
    owner("people", "rename", "résident", "Zoë")
    owner("people", "add", "résident")
    assert owner.lines("log", "--person", "Zoë")[:-1] == [e | {"person": "Zoë"} for e in before]
    assert len(owner.lines("log", "--person", "résident")) == 1
    owner("people", "forget", "visitor", "--yes")
    assert not owner.holds(b"visitor")


def test_a_confirmation_of_the_clock_has_no_correction():
    fields = json.loads((STORED / "rules.a").read_bytes().partition(b"\n")[2])
    body = json.dumps(fields | {"clock_word": {"boot": "b", "offset": 5.0}}).encode()
    header = b"facelatch-rules 1 " + hashlib.sha256(b"1 " + body).hexdigest().encode()
    assert read_version_1(header + b"\n" + body, None, ()).owner_time == OwnerTime("b", 5.0, 0)
