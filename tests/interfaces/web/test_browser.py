import io
import time
import zipfile
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
from playwright.sync_api import expect

from tests.interfaces.web.owner import Caller, PagedPorch
from tests.interfaces.web.phone import follow, press, sign_in

NAME = 'Zoë <img src=x> "O\'Hara" ../&?#%'
AWAY_SECONDS = 4  # after which a face begins a new visit


def begin_adding(tab, name):
    follow(tab, "People")
    follow(tab, "Add a person")
    tab.get_by_label("Name", exact=True).fill(name)
    tab.get_by_label("How they agreed").fill("in person")


def frames_asked_for(tab, seconds):
    asked = []

    def note(request):
        asked.append(request.url)

    tab.on("request", note)
    tab.wait_for_timeout(1000 * seconds)
    tab.remove_listener("request", note)
    return sum("/view" in url for url in asked)


def test_from_an_empty_door_to_forgetting(board, tab, starter_bundle, visits):
    porch = PagedPorch(board, parts="[journal]\nsnapshots = true\n")
    cv2.imwrite(str(nobody := board.folder / "nobody.png"), np.full((48, 64, 3), 99, np.uint8))
    board.set_clock(0, synchronised=True)
    board.install(starter_bundle)
    board.film(visits["c"][0])
    porch.start()

    sign_in(tab, porch)
    expect(tab.get_by_role("heading", name="Locked", exact=True)).to_be_visible()
    expect(tab.locator(".faces div").first).to_be_visible()
    tab.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    tab.wait_for_timeout(200)
    assert frames_asked_for(tab, 0.6) == 0

    begin_adding(tab, NAME)
    press(tab, "Start the capture")
    expect(tab.get_by_alt_text("Portrait 3")).to_be_visible()
    press(tab, "Yes, save")
    expect(tab.get_by_role("heading", name=NAME)).to_be_visible()

    board.film(visits["c"][1])
    follow(tab, "Door")
    expect(tab.locator("#recent li", has_text="Opened").first).to_contain_text(NAME)
    assert 1 in board.levels()
    board.film(nobody)
    left = time.monotonic()

    begin_adding(tab, "Her double")
    tab.get_by_label("Photos", exact=True).check()
    tab.get_by_label("Photos or a short clip").set_input_files(visits["c"][2])
    press(tab, "Show the portraits")
    expect(tab.get_by_text(f"looks like {NAME}")).to_be_visible()
    expect(tab.get_by_role("button", name="save anyway")).to_be_visible()
    assert porch.status().people == 1

    follow(tab, "People")
    follow(tab, NAME)
    tab.get_by_label("These hours").check()
    for day in ("Mon", "Tue", "Wed", "Thu", "Fri"):
        tab.get_by_label(day, exact=True).uncheck()
    press(tab, "Save")
    expect(tab.get_by_text("Tick at least one day")).to_be_visible()
    press(tab, "More hours")
    tab.get_by_label(f"{datetime.now(UTC) + timedelta(3):%a}", exact=True).last.check()
    press(tab, "Save")
    expect(tab.get_by_text("Saved.", exact=True)).to_be_visible()

    openings = board.levels().count(1)
    follow(tab, "Door")
    time.sleep(max(0, left + AWAY_SECONDS - time.monotonic()))
    board.film(visits["c"][1])
    refusal = tab.locator("#recent li", has_text="Outside their hours").first
    expect(refusal).to_contain_text(NAME)
    expect(refusal.get_by_alt_text("Snapshot")).not_to_have_js_property("naturalWidth", 0)
    expect(tab.locator(".faces")).to_contain_text("Outside their hours")
    assert board.levels().count(1) == openings
    board.film(nobody)

    owner = Caller(porch.port).sign_in()
    portraits = zipfile.ZipFile(io.BytesIO(owner.get("/portraits.zip").content))
    assert portraits.testzip() is None
    assert {name.count("/") for name in portraits.namelist()} == {1}

    follow(tab, NAME)
    tab.once("dialog", lambda dialog: dialog.accept())
    press(tab, "Forget")
    expect(tab.get_by_text("Nobody yet.")).to_be_visible()
    follow(tab, "Journal")
    expect(tab.locator("main")).to_contain_text("someone who is now forgotten")
    expect(tab.locator("main")).not_to_contain_text("Zoë")
    assert list(board.state.glob(".facelatch-*")) == []

    press(tab, "Sign out")
    expect(tab.get_by_label("Password")).to_be_visible()
