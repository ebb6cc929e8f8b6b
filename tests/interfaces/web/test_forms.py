"""What a form saves, in Chromium."""

import csv
import time

import pytest
from playwright.sync_api import expect

from edge.domain.edits import Edit
from edge.domain.people import Standing
from edge.service.messages.door import SetHoldSchedule
from edge.service.messages.people import EditPerson, SetStanding
from tests.interfaces.web.owner import PagedPorch
from tests.interfaces.web.phone import answer_dialogs, follow, press, see, sign_in

YEAR = 365 * 86400


def visit(tab, porch, path):
    sign_in(tab, porch)
    tab.goto(porch.url + path)


def give_hours(tab, start, end):
    tab.get_by_label("These hours").check()
    tab.get_by_label("From", exact=True).fill(start)
    tab.get_by_label("To", exact=True).fill(end)


def test_a_persons_screen_is_saved_whole_or_not_at_all(porch, tab):
    porch.add("Ann", 1, pin="731942")
    before = porch.listing("Ann")
    visit(tab, porch, "/person?name=Ann")
    tab.get_by_label("Withdraw card").check()
    give_hours(tab, "13:00", "05:00")
    tab.get_by_label("New PIN").fill("842053")
    tab.get_by_label("Remove their PIN").check()
    press(tab, "Save")
    see(tab, "a new PIN or remove their PIN, not both")
    tab.get_by_label("New PIN").fill("")
    press(tab, "Save")
    see(tab, "1:00pm to 5:00am is 16 hours")
    give_hours(tab, "11:00", "01:00")
    press(tab, "Save")
    see(tab, "11:00am to 1:00am is 14 hours")
    assert porch.listing("Ann") == before

    press(tab, "Yes, save these hours")
    see(tab, "Saved.")
    ann = porch.listing("Ann")
    assert (ann.cards, ann.has_pin, ann.schedule) == ((), False, "mon-fri 11:00am-1:00am")
    tab.get_by_label("Record of consent").fill("signed")
    with tab.expect_navigation():  # the same hours are not asked about again
        press(tab, "Save")
    assert porch.listing("Ann").consent.note == "signed"


def test_neither_an_unsaved_nor_a_stale_screen_lets_anyone_in(porch, tab):
    porch.add("Bob", 2)
    porch.owner.ask(SetStanding("Bob", Standing.SUSPENDED))
    visit(tab, porch, "/person?name=Bob")
    tab.get_by_label("Withdraw card").check()
    press(tab, "Allow again")
    see(tab, "First save your changes")
    tab.get_by_label("Withdraw card").uncheck()

    porch.owner.ask(SetStanding("Bob", Standing.REVOKED))
    revoked = porch.listing("Bob")
    press(tab, "Allow again")
    see(tab, "was changed since this page was loaded")
    tab.get_by_label("Add a card").fill("0:9")
    press(tab, "Save")
    expect(tab.get_by_text("was changed since this page was loaded")).to_have_count(2)
    assert porch.listing("Bob") == revoked


def test_the_hold_open_schedule_is_guarded_like_a_persons(porch, tab):
    visit(tab, porch, "/system")
    asked = answer_dialogs(tab, yes=False)
    give_hours(tab, "09:00", "05:00")
    tab.get_by_label("Date", exact=True).fill("2099-12-25")
    press(tab, "Add holiday")
    assert "the hold-open schedule are not saved" in asked[0]
    tab.get_by_label("Date", exact=True).fill("")
    press(tab, "Save schedule")
    see(tab, "Are AM and PM right?")
    porch.owner.ask(SetHoldSchedule("sat 10:00-11:00"))
    press(tab, "Yes, save these hours")
    see(tab, "was changed since this page was loaded")
    assert porch.status().hold_schedule == "sat 10:00-11:00"


def test_an_export_follows_filters_that_are_not_yet_applied(porch, tab):
    porch.add("Cy", 3)
    porch.add("Di", 4)
    visit(tab, porch, "/journal")
    tab.get_by_label("Person").fill("Cy")
    tab.get_by_text("Dates and export").click()
    with tab.expect_download() as export:
        tab.get_by_text("Export CSV").click()
    rows = csv.DictReader(export.value.path().read_text("utf-8-sig").splitlines())
    assert [row["person"] for row in rows] == ["Cy"]


def test_forgetting_says_which_snapshots_go(porch, tab):
    porch.add("Eve", 5)
    visit(tab, porch, "/person?name=Eve")
    asked = answer_dialogs(tab, yes=False)
    press(tab, "Forget")
    assert "their snapshots, and every snapshot of an unidentified visitor" in asked[0]


def test_the_owner_sets_a_wrong_clock(board, tab):
    porch = PagedPorch(board)
    board.set_clock(-YEAR, synchronised=False)
    porch.start("fault")
    porch.add("Visitor", 1, ends=time.strftime("%F", time.gmtime(time.time() - YEAR / 2)))
    visit(tab, porch, "/system")
    tab.get_by_label("Or type the time").fill("2072-03-01T14:00")
    press(tab, "Set this time")
    see(tab, "By this phone, it is")
    assert porch.status().clock is None
    press(tab, "Set the time that I typed")
    see(tab, "01 March 2072, 14:00")

    tab.get_by_text("Set the time", exact=True).click()
    with tab.expect_navigation():
        press(tab, "Use this phone's time")
    assert porch.status().time == pytest.approx(time.time(), abs=30)
    assert porch.refusal(1) == "expired"


def test_a_new_face_is_shown_first_and_a_strangers_is_questioned(board, tab, orl, orl_household):
    porch = PagedPorch(board)
    board.install(orl_household.bundle)
    porch.start("fault")
    porch.owner.ask(EditPerson("first", Edit(consent="signed")))
    porch.owner.ask(SetStanding("second", Standing.SUSPENDED))
    visit(tab, porch, "/person?name=first")
    asked = answer_dialogs(tab, yes=False)
    press(tab, "Forget")
    assert "unidentified visitors whose face could be theirs" in asked[0]

    follow(tab, "Take it again")
    (text := board.folder / "notes.jpg").write_text("no picture")
    tab.get_by_label("Photos", exact=True).check()
    for photos, doubts in ((orl[0][5:7], 0), (orl[1][5:7], 1)):
        tab.get_by_label("Photos or a short clip").set_input_files([*photos, text])
        press(tab, "Show the portraits")
        expect(tab.get_by_alt_text("Portrait 2")).to_be_visible()
        expect(tab.get_by_text("unlike the one that first has now")).to_have_count(doubts)
        assert not porch.listing("first").enrolled_here
    see(tab, "looks like second, who is suspended")
    press(tab, "It is them: save anyway")
    see(tab, "The face is saved")
    expect(tab.locator(".notice.warn")).to_contain_text("Left out file 3 (notes.jpg)")
    assert "despite being unlike" in porch.changes()[-1]
