"""The Door page while the door does not answer, and afterwards."""

import os
import signal
import time

import pytest
from playwright.sync_api import expect

from edge.domain.rules import Mode
from edge.service.messages.base import RELEASE_SECONDS
from edge.service.messages.door import SetMode
from tests.interfaces.mqtt.broker import frozen
from tests.interfaces.web.owner import PagedPorch
from tests.interfaces.web.phone import answer_dialogs, press, see, sign_in


@pytest.fixture
def porch(board, tab):
    porch = PagedPorch(board)
    porch.start("fault")
    sign_in(tab, porch)
    return porch


@pytest.mark.parametrize("stalled", ["page", "control"])
def test_after_a_stall_only_the_lockdown_acts(porch, tab, stalled):
    answer_dialogs(tab)
    with frozen(porch.page_pid() if stalled == "page" else porch.daemon.process.pid):
        press(tab, "Unlock")
        press(tab, "Hold open")
        thaw = time.monotonic() + RELEASE_SECONDS + 0.2
        expect(tab.get_by_role("heading", name="Not answering")).to_be_in_viewport()
        expect(tab.get_by_role("heading", name="Locked", exact=True)).to_be_hidden()
        press(tab, "Lockdown")
        see(tab, "has not confirmed the lockdown")
        time.sleep(max(0, thaw - time.monotonic()))
    expect(tab.locator("#state .badge").first).to_have_text("Lockdown")
    expect(tab.get_by_role("heading", name="Locked", exact=True)).to_be_visible()
    expect(tab.locator("[aria-busy]")).to_have_count(0)
    see(tab, "arrived late")
    assert 1 not in porch.board.levels()
    assert "command ignored: it arrived late" in porch.changes()


def test_a_lockdown_is_sent_until_the_door_answers_or_the_owner_is_told(porch, tab):
    asked = answer_dialogs(tab)
    tab.route("**/mode", lambda route: route.abort(), times=1)
    press(tab, "Lockdown")
    expect(tab.locator("#state .badge").first).to_have_text("Lockdown")

    porch.owner.ask(SetMode(Mode.NORMAL))
    os.kill(porch.page_pid(), signal.SIGKILL)  # the next one knows no session
    press(tab, "Lockdown")
    expect(tab.get_by_label("Password")).to_be_visible()
    assert asked[-1].startswith("The lockdown may not have started. You are signed out.")


def test_a_tap_that_is_delivered_twice_acts_once(porch, tab):
    def deliver_twice(route):
        route.fetch()
        route.continue_()

    tab.route("**/unlock", deliver_twice)
    press(tab, "Unlock")
    see(tab, "arrived a second time")
    assert [entry.event for entry in porch.journal()].count("unlock") == 1


def test_ending_a_lockdown_asks_first_and_clears_its_refusals(porch, tab):
    porch.owner.ask(SetMode(Mode.LOCKDOWN))
    press(tab, "Unlock")
    see(tab, "The door is in lockdown")
    press(tab, "Normal")
    see(tab, "End the lockdown?")
    assert porch.status().mode == "lockdown"
    press(tab, "End the lockdown")
    see(tab, "Normal mode")
    expect(tab.get_by_text("The door is in lockdown")).to_have_count(0)
