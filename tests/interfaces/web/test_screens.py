"""Every screen, in Chromium on a small phone. A new one is found by its link, and checked too."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from edge.domain.edits import Edit
from edge.domain.live_view import Capture
from edge.domain.people import Standing
from edge.interfaces.web.app import build_app
from edge.interfaces.web.site import Site
from edge.service.messages.faces import GetCapture
from edge.service.messages.groups import EditGroup
from edge.service.messages.notifications import AddRecipient
from edge.service.messages.people import IssuePin, SetStanding
from edge.store.entries import Entry
from edge.store.journal import Journal
from edge.system.settings.config import Config, JournalConfig
from edge.system.settings.web import WebSettings
from tests.interfaces.site.rig import spare_address
from tests.interfaces.web.owner import PagedPorch
from tests.interfaces.web.phone import answer_dialogs, follow, press, see, sign_in
from tests.rig.board import Board, wait_until
from tests.service.test_commands import Owner

FAULTS = Path(__file__).with_name("layout.js").read_text()
SMALL_PHONE = {"width": 320, "height": 568}
USUAL_TEXT = 16
LONG_NAME = "Maximiliane Montgomery Fairweather of the Upper Workshop"
FAR_DOOR = "Goods entrance behind the upper workshop"
WITHOUT_LINK = {"/now", "/health/checks", "/login", "/join"}
"""Two parts of screens, the sign-in, and a guest's screen, which test_invitations.py checks."""


@pytest.fixture(scope="module")
def club(tmp_path_factory, orl_household):
    """With long names, refusals and alarms, a camera that stands upright, and a door that is
    offline."""
    board = Board(tmp_path_factory.mktemp("club"))
    porch = PagedPorch(board, parts="[camera]\nrotation = 90\n")
    cv2.imwrite(str(upright := board.folder / "upright.png"), np.full((48, 64, 3), 99, np.uint8))
    board.set_clock(0, synchronised=True)
    board.install(orl_household.bundle)
    board.film(upright)
    past = [
        Entry(None, 2e9, False, "alarm", "camera: the `camera.source` gives no picture"),
        Entry(None, 2e9, False, "deny", "no match", nearest="first", score=1.8),
    ]
    try:
        porch.start()
        Journal(board.places.journal, JournalConfig()).append(past)
        porch.owner.ask(EditGroup("Evening woodworking course", True, schedule="hol 18:00-21:00"))
        groups = ("Evening woodworking course",)
        porch.add(LONG_NAME, 8106606, add_groups=groups, ends="2099-01-01", member_id="M-0042")
        porch.owner.ask(IssuePin("Parcel courier", Edit(uses=2, ends="+2h"), new=True))
        # They are told of nothing that happens here.
        porch.owner.ask(
            AddRecipient(
                "Phone",
                f"json://127.0.0.1:{porch.port}",
                events=(),
                people=("second",),
                pictures=True,
            )
        )
        porch.owner.ask(AddRecipient("Bookings", porch.url, webhook=True, events=()))
        porch.owner.ask(SetStanding("second", Standing.SUSPENDED))
        assert porch.refusal(8106606) == "outside the schedule"
        hub = Owner(board.state)
        hub("site", "create", "--listen", spare_address())
        code = hub("site", "invite", FAR_DOOR, "--everyone")
        Owner(board.folder / "far door")("site", "join", "-", typed=code)
        yield porch
    finally:
        board.switch_off()


def faults_here(tab, sizes):
    tab.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    tab.evaluate("document.querySelectorAll('[value=weekly]').forEach((it) => (it.checked = true))")
    found = []
    for percent in (200, 100):
        sizes.send("Page.setFontSizes", {"fontSizes": {"standard": USUAL_TEXT * percent // 100}})
        tab.wait_for_function(
            "(size) => parseFloat(getComputedStyle(document.body).fontSize) === size",
            arg=USUAL_TEXT * percent // 100,
        )
        found += [f"{tab.url} at {percent}%: {fault}" for fault in tab.evaluate(FAULTS)]
    return found


def kind_of(url):
    parts = urlsplit(url)
    return parts.path, frozenset(parse_qs(parts.query))


def is_screen(tab, url):
    reply = tab.request.head(url)
    return reply.ok and reply.headers["content-type"].startswith("text/html")


def test_every_screen_has_a_link_and_fits_a_small_phone_with_large_text(club, tab):
    tab.set_viewport_size(SMALL_PHONE)
    sizes = tab.context.new_cdp_session(tab)
    tab.goto(club.url)
    faults = faults_here(tab, sizes)
    sign_in(tab, club)

    longest = f"{club.url}/person?name={club.listing(LONG_NAME).id}"
    waiting = [f"{club.url}/", longest, f"{club.url}/person?name=first"]
    seen = set(map(kind_of, waiting))
    while waiting:
        tab.goto(waiting.pop(0))
        expect(tab.locator("[data-load] .empty")).to_have_count(0)
        faults += faults_here(tab, sizes)
        for url in tab.evaluate("[...document.links].map((link) => link.href)"):
            if url.startswith(club.url) and kind_of(url) not in seen:
                seen.add(kind_of(url))
                if is_screen(tab, url):
                    waiting.append(url)
    tab.goto(f"{club.url}/person?name=nobody")
    faults += faults_here(tab, sizes)
    assert not faults, "\n".join(faults)

    app = build_app(Site(club.board.places, Config(), WebSettings()))
    routes = {rule.rule for rule in app.url_map.iter_rules() if "GET" in rule.methods}
    unlinked = routes - {path for path, _ in seen} - WITHOUT_LINK
    unlinked = {path for path in unlinked if "<" not in path and not path.startswith("/api/")}
    assert [path for path in unlinked if is_screen(tab, club.url + path)] == []


def test_the_check_finds_a_crushed_name_and_an_overflow(tab):
    tab.set_viewport_size(SMALL_PHONE)
    tab.set_content(
        "<p style='width: 2em; overflow-wrap: anywhere'>Montgomery</p><p style='width: 99em'>Wide"
    )
    assert {fault.split()[-1] for fault in tab.evaluate(FAULTS)} >= {'"Montgomery"', "sideways"}


def test_an_upright_camera_leaves_the_lock_on_the_first_screen(club, tab):
    tab.set_viewport_size(SMALL_PHONE)
    sign_in(tab, club)
    picture = tab.get_by_alt_text("The door's camera")
    tab.locator(".view").scroll_into_view_if_needed()
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    tab.evaluate("scrollTo(0, 0)")
    above_the_tabs = tab.get_by_role("navigation", name="Main").bounding_box()["y"]
    for button in ("Unlock", "Lockdown"):
        box = tab.get_by_role("button", name=button).bounding_box()
        assert box["y"] + box["height"] < above_the_tabs
    assert picture.bounding_box()["width"] < picture.bounding_box()["height"] < above_the_tabs


def test_a_capture_ends_when_it_is_cancelled_or_left(club, tab):
    sign_in(tab, club)
    tab.goto(f"{club.url}/add?name=first")
    tab.get_by_label("How they agreed").fill("in person")
    for leave in (lambda: press(tab, "Cancel"), lambda: follow(tab, "Door")):
        press(tab, "Start the capture")
        expect(tab.get_by_role("button", name="Cancel")).to_be_visible()
        assert is_capturing(club)
        leave()
        wait_until(lambda: not is_capturing(club))


def is_capturing(porch):
    capture = porch.owner.ask(GetCapture(), Capture | None)
    return capture is not None and not capture.done


def test_the_hub_shows_a_door_that_has_not_confirmed(club, tab):
    sign_in(tab, club)
    answer_dialogs(tab)
    tab.goto(f"{club.url}/group")
    tab.get_by_label("Name").fill("Deliveries")
    tab.get_by_label(FAR_DOOR).check()
    press(tab, "Add the group")
    expect(tab.get_by_label(FAR_DOOR)).to_be_checked()
    follow(tab, "Door")
    follow(tab, "Doors")
    see(tab, "It may still admit second.")
    press(tab, "Lockdown")
    see(tab, f"Not yet confirmed by {FAR_DOOR}.")
    see(tab, "Lockdown ordered")
    assert club.status().mode == "normal"


def test_from_a_new_group_to_its_members_hours(club, tab):
    sign_in(tab, club)
    for link in ("People", "Groups", "Add a group"):
        follow(tab, link)
    tab.get_by_label("Name").fill("Staff")
    tab.get_by_label("These hours").check()
    press(tab, "Add the group")
    see(tab, "0 members")

    follow(tab, "People")
    tab.get_by_label("Tick second").check()
    press(tab, "Change those ticked")
    tab.get_by_label("Put them in").select_option("Staff")
    press(tab, "Save for 1 person")
    see(tab, "Saved for 1 person.")

    follow(tab, "first")
    tab.get_by_label("Staff").check()
    expect(tab.get_by_label("Their groups")).to_be_checked()
    press(tab, "Save")
    see(tab, "Saved.")
    assert {club.listing(name).hours for name in ("first", "second")} == {"mon-fri 08:00-18:00"}
