"""Faults are shown under their own names."""

import cv2
import numpy as np
from playwright.sync_api import expect

from tests.interfaces.web.owner import PagedPorch
from tests.interfaces.web.phone import follow, sign_in
from tests.rig.porch import BELL

NO_FACES = "Face recognition is off."


def test_a_missing_bundle_and_a_busy_pin_are_no_camera_fault(board, tab):
    porch = PagedPorch(board)
    with board.occupy(BELL):
        porch.start("fault")
        sign_in(tab, porch)
        expect(tab.locator("#state .notice.bad b")).to_have_text(["Wiring fault.", NO_FACES])
        expect(tab.locator("#state")).to_contain_text("Install one under System")
    expect(tab.locator("#state .notice.bad b")).to_have_text([NO_FACES])
    expect(tab.locator("#recent")).to_contain_text("Cleared: Wiring fault")
    alarms = tab.locator("#recent li", has=tab.locator(".technical"))
    expect(alarms.filter(has_text="Cleared")).to_contain_text("Wiring fault")


def test_health_does_not_call_a_black_picture_ok(board, tab, orl_household):
    porch = PagedPorch(board)
    cv2.imwrite(str(black := board.folder / "black.png"), np.zeros((48, 64, 3), np.uint8))
    board.install(orl_household.bundle)
    board.film(black)
    porch.start()
    sign_in(tab, porch)
    follow(tab, "Health")
    camera = tab.get_by_role("listitem").filter(has=tab.get_by_text("Camera", exact=True))
    expect(camera).to_contain_text("black")
    expect(camera.locator(".badge")).not_to_have_text("OK")
