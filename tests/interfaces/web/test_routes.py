import csv
import html
import http.client
import io
import re
import sqlite3
from contextlib import closing

import pytest
from werkzeug.datastructures import FileStorage

from edge.domain.edits import Edit
from edge.domain.people import AuthMode, Standing
from edge.domain.rules import Rules
from edge.interfaces.web.views import journal, people
from edge.service.messages.history import Note
from edge.service.messages.people import EditPerson, SetStanding
from edge.store.entries import PAGE
from edge.store.rules import RulesStore
from tests.interfaces.web.owner import Caller, PagedPorch
from tests.rig.board import hollow_bundle
from tests.rig.people import installed

HOSTILE = ["<script>alert(1)</script>", "\"><b x='", "../../a/b?c=d&e#f%2F+", "{{ 7*7 }}", "=1+1"]


def upload(content, name="a.bin"):
    return FileStorage(io.BytesIO(content), name)


def link(reply, label):
    found = re.search(rf'href="([^"]+)">{label}<', reply.text)
    return found and html.unescape(found[1])


def test_unlocking_and_the_modes(porch, owner):
    assert owner.post("/unlock").status == 200
    assert porch.daemon.expect("unlock", relay="on")["by"].startswith("page as ")
    owner.post("/mode", {"mode": "hold-open", "minutes": "15"})
    assert "Held open for 15 min" in owner.get("/now").text
    owner.post("/mode", {"mode": "lockdown"})
    assert owner.post("/unlock").json["message"] == "The door is in lockdown. End that first."
    for form in ({"mode": "x"}, {"mode": "hold-open", "minutes": "nan"}, {"mode": "hold-open"}):
        assert owner.post("/mode", form).status == 400
    assert owner.post("/mode", {"mode": "normal"}).status == 409
    owner.post("/mode", {"mode": "normal", "confirmed": "lockdown"})
    assert porch.status().mode == "normal"


def test_names_stay_text(porch, owner):
    for card, name in enumerate(HOSTILE, 100):
        location = owner.post("/people", {"name": name, "card": str(card)}).json["location"]
        pages = owner.send("GET", location), owner.get("/people", q=name), owner.get("/journal")
        for reply in (*pages, owner.get("/add", name=name)):
            assert name in map(html.unescape, re.findall("<bdi>([^<]*)</bdi>", reply.text))
            assert not re.search("<script>|<b x", reply.text)
    rows = csv.DictReader(io.StringIO(owner.get("/journal.csv", person="=1+1").text))
    assert [row["person"] for row in rows] == ["'=1+1"]


def test_neither_an_old_form_nor_nine_to_five_widens_anyones_access(porch, owner):
    owner.post("/people", {"name": "Cy", "card": "7:7"})
    [shown] = set(re.findall(r"seen=(\w+)", owner.get("/person", name="Cy").text))
    porch.owner.ask(EditPerson("Cy", Edit("sat 12pm-10am", entry=AuthMode.FACE_AND_CARD)))
    before = porch.listing("Cy")
    assert 'value="10:00"' in owner.get("/person", name="Cy").text
    assert "Reload" in owner.post("/person", {"entry": "any"}, name="Cy", seen=shown).text
    hours = {"hours": "weekly", "row": "1", "days-1": "Mon", "start-1": "09:00", "end-1": "05:00"}
    assert "AM and PM" in owner.post("/person", hours, name="Cy").text
    assert porch.listing("Cy") == before
    porch.owner.ask(SetStanding("Cy", Standing.REVOKED))


def test_a_visitor_from_card_to_revocation(porch, owner):
    owner.post("/people", {"name": "Zoë", "card": "1:2", "pin": "731942", "entry": "card-or-pin"})
    porch.enter((1 << 16) + 2)
    hours = {"hours": "weekly", "row": ["1", "2"], "days-1": ["Sat", "Holidays"], "days-2": "Mon"}
    hours |= {"start-1": "22:00", "end-1": "06:00", "start-2": "00:00", "end-2": "00:00"}
    owner.post("/person", hours | {"starts": "", "ends": "2099-03-04T17:30"}, name="Zoë")
    zoe = porch.listing("Zoë")
    assert (zoe.schedule, zoe.has_pin) == ("sat,hol 22:00-06:00; mon 00:00-24:00", True)
    page = owner.get("/person", name="Zoë").text
    assert re.findall(r'name="days-\d" value="(\w+)" checked', page) == ["Sat", "Holidays", "Mon"]
    assert 'value="2099-03-04T17:30"' in page
    assert "Zoë" in owner.get("/people", q="zoe", only="visitors").text

    assert zoe.refusal == "clock not set"
    assert "--trust" not in owner.get("/now").text
    owner.post("/clock")
    assert porch.status().clock

    owner.post("/person", {"card": "1:3", "remove_card": "1:2", "pin": ""}, name="Zoë")
    zoe = porch.listing("Zoë")
    assert (zoe.cards, zoe.has_pin, zoe.ends) == (("1:3",), True, "2099-03-04 17:30")
    owner.post("/person", hours | {"starts": "", "ends": ""}, name="Zoë")
    assert porch.changes()[-1] == "ends cleared"
    for standing in ("suspended", "allowed", "revoked"):
        owner.post("/person/standing", {"standing": standing}, name="Zoë")
        assert porch.listing("Zoë").standing == standing
    assert "731942" not in owner.get("/journal.jsonl").text


@pytest.mark.parametrize(
    ("path", "form", "words"),
    [
        ("/people", {"name": " ", "card": "5"}, "A name is"),
        ("/people", {"name": "New"}, "a card or a PIN"),
        ("/people", {"name": "New", "card": "x"}, "printed on it"),
        ("/people", {"name": "New", "card": "5", "hours": "weekly"}, "at least one day"),
        ("/capture", {"name": "New", "consent": " "}, "how they agreed"),
        ("/add", {"name": "New", "consent": "yes"}, "Choose a file"),
        ("/holidays", {"add": "soon"}, "Cannot read the date"),
        ("/backup", {"passphrase": "short", "again": "short"}, "at least 10"),
    ],
)
def test_a_mistake_is_explained_in_the_pages_own_words(owner, path, form, words):
    reply = owner.post(path, form)
    assert reply.status == 400
    assert words in reply.json["message"]
    assert not re.search("`|--", reply.json["message"])


def test_a_remedy_for_the_installer_stays_off_the_page(owner, tmp_path):
    demo = upload(hollow_bundle(tmp_path / "demo.bundle", demo=True).read_bytes())
    message = owner.post("/bundle", {"bundle": demo}).json["message"]
    assert message.endswith("real pins. Nothing was changed. Choose another bundle.")


def test_a_rename_makes_namesakes_who_keep_their_own_pages(porch, owner):
    first = owner.post("/people", {"name": "Sam", "card": "8:1"}).json["location"]
    assert "already here" in owner.post("/people", {"name": "sam", "card": "8:2"}).json["message"]
    owner.post("/people", {"name": "Sam", "card": "8:2", "namesake": "on"})
    owner.post("/people", {"name": "Tom", "card": "8:3"})
    third = owner.post("/person/name", {"new_name": "Sam"}, name="Tom").json["location"]
    assert "Withdraw card 8:1" in owner.send("GET", first).text
    assert "Withdraw card 8:3" in owner.send("GET", third).text
    assert len(set(re.findall(r"name=(p-\w+)", owner.get("/people", q="sam").text))) == 3


def test_holidays_and_the_hold_open_schedule(porch, owner):
    owner.post("/holidays", {"add": ["2099-12-25", "2099-12-26"]})
    owner.post("/holidays", {"remove": "2099-12-26"})
    hours = {"hours": "weekly", "row": "1", "days-1": "Tue", "start-1": "09:00", "end-1": "17:00"}
    owner.post("/hold-schedule", hours)
    assert re.findall('name="remove" value="(.+?)"', owner.get("/system").text) == ["2099-12-25"]
    assert porch.status().hold_schedule == "tue 09:00-17:00"
    owner.post("/hold-schedule", hours | {"hours": "none"})
    assert porch.status().hold_schedule is None


def test_long_lists_come_in_pages(porch, owner):
    for number in range(people.PER_PAGE + 1):
        porch.add(f"Guest {number:02}", 1000 + number)
    second = owner.send("GET", link(owner.get("/people", q="guest"), "Next"))
    assert re.findall("<bdi>(.+?)<", second.text) == [f"Guest {people.PER_PAGE}"]
    assert "Guest 00" in owner.send("GET", link(second, "Previous")).text

    for number in range(2 * journal.PER_PAGE):
        porch.owner.ask(Note(f"note-{number}"))
    newest = owner.get("/journal", kind="change,mode")
    older = owner.send("GET", link(newest, "Older"))
    numbers = [int(number) for number in re.findall(r"Note-(\d+)", newest.text + older.text)]
    assert numbers == list(range(2 * journal.PER_PAGE))[::-1]
    again = owner.send("GET", link(older, "Newer"))
    assert re.findall(r"Note-\d+", again.text) == re.findall(r"Note-\d+", newest.text)
    assert link(again, "Newer") is None
    for query in ({"person": "Nobody"}, {"since": "x"}, {"before": 1 << 70}):
        assert owner.get("/journal", **query).status == 400


def test_the_journal_takes_part_of_a_name_unless_it_is_someones_whole(porch, owner):
    for card, name in enumerate(("Jo", "Joanna", "Marjorie"), 300):
        porch.add(name, card)
    for typed, names in {
        "jo": ["Jo"],
        "JOR": ["Marjorie"],
        "j": ["Marjorie", "Joanna", "Jo"],
    }.items():
        assert re.findall("<bdi>(.+?)<", owner.get("/journal", person=typed).text) == names


def test_health_is_the_doctors_report(owner):
    report = owner.get("/health/checks").text
    assert "Running, in normal mode" in report
    assert "Install one under System" in report


def test_a_backup_is_downloaded_and_restored(porch, owner):
    porch.add("Kept", 77)
    secret = {"passphrase": "long enough to do"}
    backup = owner.post("/backup", secret | {"again": secret["passphrase"]}).content
    preview = owner.post("/restore", secret | {"backup": upload(backup)})
    assert (preview.status, "Kept: card" in preview.json["message"]) == (409, True)
    assert "backup restored" not in porch.changes()
    confirmed = {"backup": upload(backup), "confirmed": preview.json["confirms"]}
    assert owner.post("/restore", secret | confirmed).status == 200
    assert "backup restored" in porch.changes()


def test_a_bundle_is_checked_and_installed(porch, owner, starter_bundle):
    refusal = owner.post("/bundle", {"bundle": upload(b"junk", "../<mine>.bundle")})
    assert "../<mine>.bundle" in refusal.json["message"]
    assert owner.post("/bundle", {"bundle": upload(starter_bundle.read_bytes())}).status == 200
    assert "The bundle is installed" in owner.get("/people").text
    assert list(porch.board.state.glob(".facelatch-*")) == []


def test_a_face_from_a_later_bundle_waits_for_approval(board):
    porch = PagedPorch(board)
    RulesStore(board.places).rewrite(installed(installed(Rules(), ["Ann"]), ["Bob"]))
    porch.start("fault")
    owner = Caller(porch.port).sign_in()
    waiting = owner.send("GET", link(owner.get("/people"), "See the 1 waiting"))
    assert re.findall("<bdi>(.+?)<", waiting.text) == ["Bob"]
    assert "Approve their face" in owner.get("/person", name="Bob").text
    owner.post("/person/standing", {"standing": "allowed"}, name="Bob")
    assert porch.listing("Bob").face == "allowed"


def test_an_export_that_fails_does_not_look_complete(board):
    porch = PagedPorch(board)
    porch.start("fault")
    owner = Caller(porch.port).sign_in()
    with closing(sqlite3.connect(board.places.journal)) as database, database:
        rows = [(2e9, True, "lock", "x" * 200)] * (20 * PAGE)
        columns = "time, clock_known, event, reason"
        database.executemany(f"INSERT INTO events ({columns}) VALUES (?, ?, ?, ?)", rows)
    with owner.open("GET", "/journal.csv") as export:
        assert export.status == 200
        board.places.socket.unlink()
        with pytest.raises(http.client.IncompleteRead):
            export.read()
    assert owner.get("/journal.csv").status == 503
