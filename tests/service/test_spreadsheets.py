"""Importing and exporting people, from a file's bytes to the stored rules."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.domain.changes import Actor
from edge.domain.imports.matching import exported_rows
from edge.domain.imports.spreadsheet import propose_rows
from edge.domain.names import new_person_id
from edge.domain.people import Consent, Person, Roster
from edge.domain.rules import Rules
from edge.interfaces.client.connection import Client
from edge.interfaces.client.spreadsheets import BadCellsError, export_people, import_people
from edge.interfaces.spreadsheets.export import people_as_csv
from edge.interfaces.spreadsheets.reading import read_sheet
from edge.service import spreadsheets
from edge.service.context import Caller, Context
from edge.service.messages.spreadsheets import ImportPeople
from edge.system.errors import FacelatchError
from edge.system.places import Places
from tests.service.test_commands import Owner

DAYS = "mon-fri 08:00-18:00"
CLUB = f"""member id,name,groups,card,from,until,schedule,consent
007,Ann,days,1:1/26; 1:5,,2040-03-25,,form signed
8,Bob,,1:2,2030-01-01 09:30,2040-03-25 17:30:15,{DAYS},
,Cy,,1:3,,,never,no
"""


class Keeper(Owner):
    def __init__(self, state):
        super().__init__(state)
        self.door = Client(Places.of(state))
        self("groups", "add", "Days", "--schedule", DAYS)

    def imports(self, content, widen=True, **request):
        sheet = read_sheet(io.BytesIO(content.encode()))
        return import_people(self.door, sheet, ImportPeople(widen=widen, **request))

    def cells(self, content, **request):
        changes = self.imports(content, **request).changes
        return [(c.name, cell.column, cell.before, cell.after) for c in changes for cell in c.cells]

    def export(self):
        return export_people(self.door).decode()


@pytest.fixture
def club(tmp_path):
    club = Keeper(tmp_path)
    assert not club.imports(CLUB, widen=False).review.withheld
    return club


def test_every_column_arrives_and_importing_again_changes_nothing(club):
    ann, bob, cy = club.people().values()
    assert (ann["member_id"], ann["hours"], ann["cards"]) == ("007", DAYS, ["1:1/26", "1:5"])
    assert (ann["ends"], ann["consent"]["note"]) == ("2040-03-26 00:00", "form signed")
    assert (bob["starts"], bob["schedule"]) == ("2030-01-01 09:30", DAYS)
    assert (cy["hours"], cy["consent"]) == ("never", None)
    generation = club.rules().generation
    for content in (CLUB, club.export(), "id,name,card\n7,Ann,65537;1:5", "name\nBOB"):
        assert club.cells(content) == []
    assert club.rules().generation == generation


def test_an_export_of_odd_people_imports_back_and_into_another_door(club, tmp_path):
    for name in ("Cy", "cy", "Ann", "=1+1", "'t Hart", "'007", "Total", "#N/A", "name", 'a";b'):
        club("people", "add", name, "--namesake", "--consent", "no")
    club("people", "add", "Courier", "--new-pin", "--uses", 1)
    export = club("people", "list", "--csv")
    imported = club.imports(export)
    assert (imported.changes, imported.unchanged, imported.absent) == ([], 13, 0)
    cells = [cell for row in csv.reader(io.StringIO(export)) for cell in row]
    assert {"'=1+1", "'007", "''007", "'t Hart", "8", "'1:2", "2040-03-25"} <= set(cells)
    (tmp_path / "other").mkdir()
    (other := Keeper(tmp_path / "other")).imports(export)
    assert sorted(other.export().splitlines()) == sorted(export.splitlines())


TEXT = st.text("aA07 '\"=-#*,;.:\n\t\u200bé", max_size=5) | st.sampled_from(["no", "Total", "n/a"])


@settings(max_examples=100, deadline=None)
@given(st.lists(st.tuples(TEXT.filter(bool), st.none() | TEXT.filter(bool)), max_size=4))
def test_whatever_an_older_door_stored_imports_back_unchanged(texts):
    people = [Person(new_person_id(), n, consent=c and Consent(c, 0, "")) for n, c in texts]
    rules = Rules(people=Roster(people))
    sheet = read_sheet(io.BytesIO(people_as_csv(exported_rows(rules, people))))
    proposal = propose_rows(rules, sheet.rows, by="", unix_time=1)
    assert (sheet.problems, proposal.problems, list(proposal.people.values())) == ([], [], people)


def test_a_blank_clears_but_keeps_the_member_id_and_consent(club):
    imported = club.imports("member id,name,groups,card,until,consent\n,Ann,,,,")
    assert [(cell.column, cell.before, cell.after) for cell in imported.changes[0].cells] == [
        ("groups", "Days", ""),
        ("card", "1:1/26; 1:5", ""),
        ("until", "2040-03-25", ""),
        ("schedule", "", "never"),
    ]
    assert (imported.absent, imported.review.locked_out) == (2, ["Ann"])
    assert club.cells("name,groups,schedule\nAnn,,") == []


def test_a_member_id_renames_and_a_name_gains_a_member_id(club):
    assert club.cells("member id,name\n8,Robert\n9,Cy\n10,Ann") == [
        ("Bob", "name", "Bob", "Robert"),
        ("Cy", "member id", "", "9"),
        ("Ann", "member id", "", "10"),
        ("Ann", "hours", "", "any"),
    ]


def test_a_curled_apostrophe_makes_no_second_person(club):
    club.imports("member id,name\n,Di O'Neil\n9,Ed O'Neil")
    assert club.cells("member id,name\n,Di O\u2019Neil\n9,Ed O\u2019Neil") == []


def test_two_rows_swap_cards(club):
    club.imports("name,card\nBob,1:3\nCy,1:2")
    rules = club.rules()
    assert [rules.people.holder(card).name for card in ("1:2", "1:3")] == ["Cy", "Bob"]
    assert not rules.withdrawn


def test_every_kind_of_card_imports_back_and_no_frame_fits_two_people(club):
    file = "name,card\nBob,0019660809; 5:70000; 6:7/37; 04:A2:2B:1A:7C:5D:80; 0A1B2C3D/32"
    club.imports(file)
    assert len(club.people()["Bob"]["cards"]) == 5
    assert club.cells(file) == club.cells(club.export()) == []
    with pytest.raises(BadCellsError, match="card 44:10 is in row 2 too"):
        club.imports("name,card\nDi,0019660810\nEd,44:10")


def test_yes_alone_narrows_and_widens_nothing(club, tmp_path):
    club("people", "set", "Ann", "--remove-card", "1:5")
    file = tmp_path / "people.csv"
    file.write_text("name,card,until\nAnn,1:1;1:5,2041-01-01\nBob,1:2,2039-01-01\nDi,1:4,")
    before, command = club.people(), ("people", "import", file)
    preview = club(*command, "--dry-run")
    assert "until 2040-03-25 -> 2041-01-01" in preview
    assert "card 1:5 was withdrawn" in preview
    with pytest.raises(FacelatchError, match="--yes"):
        club(*command, "--widen-access")
    assert club.people() == before
    assert "add --widen-access" in club(*command, "--yes")
    after = club.people()
    assert (after["Ann"], after["Di"]["cards"]) == (before["Ann"], [])
    assert (after["Bob"]["ends"], club.rules().withdrawn) == ("2039-01-02 00:00", {"1:5"})
    club(*command, "--yes", "--widen-access")
    assert (club.people()["Di"]["cards"], club.rules().withdrawn) == (["1:4"], set())


def test_an_old_file_brings_back_nobody_who_was_forgotten_or_revoked(club):
    club("people", "forget", "Ann", "--yes")
    club("people", "revoke", "Bob")
    imported = club.imports(CLUB)
    assert imported.changes == []
    assert ["forgotten" in imported.notes[0], "revoked" in imported.notes[1]] == [True, True]


def test_only_what_was_previewed_is_applied(club):
    file = "name,card\nBob,1:9\nDi,1:4"
    seen = club.imports(file, preview=True).revision
    club("people", "set", "Cy", "--card", "2:2")
    with pytest.raises(FacelatchError, match="since the preview"):
        club.imports(file + "\nEd,1:6", seen=seen)
    club("people", "set", "Bob", "--card", "2:3")
    with pytest.raises(FacelatchError, match="since the preview"):
        club.imports(file, seen=seen)
    club("people", "set", "Bob", "--remove-card", "2:3")
    assert len(club.imports(file, seen=seen).changes) == 2


def test_all_bad_cells_are_named_at_once_and_nothing_is_applied(club):
    club("people", "add", "Cy", "--namesake")
    before = club.people()
    with pytest.raises(BadCellsError) as caught:
        club.imports(
            "No.,ID,Name,Team,Fob,Start,Expires,Hours\n"
            ",1,Good,,2:1,,,\n,2,Di,Dyas,2:1,,03/04/2040,9-5\n,1,Ed,,,,,\n,3,,,1:2,,,\n"
            ",,Cy,,,,,\n,07,Flo,,,,,\n,4,Gil,,,2040-01-02,2040-01-01,"
        )
    assert [(p.row, p.column, p.value) for p in caught.value.problems] == [
        *((3, "Expires", "03/04/2040"), (3, "Fob", "2:1"), (3, "Team", "Dyas")),
        *((3, "Hours", "9-5"), (4, "ID", "1"), (5, "Name", ""), (5, "Fob", "1:2")),
        *((6, "Name", "Cy"), (7, "ID", "07"), (8, "Expires", "2040-01-01")),
    ]
    assert club.people() == before


def test_rows_that_stop_short_change_nothing(tmp_path):
    places = Places.of(tmp_path)
    door = Context(places, places.read_config())
    caller = Caller(Actor("owner"), 0, io.BytesIO(b'{"number":2,"name":"Ann"}\n'))
    with pytest.raises(FacelatchError, match="whole"):
        spreadsheets.import_people(door, caller, ImportPeople())
    assert not door.rules.people
