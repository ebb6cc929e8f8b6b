"""What an owner does in a browser."""

from playwright.sync_api import expect

from tests.interfaces.web.owner import PASSWORD
from tests.rig.board import PATIENCE

expect.set_options(timeout=1000 * PATIENCE)


def sign_in(tab, porch):
    tab.goto(porch.url)
    tab.get_by_label("Password").fill(PASSWORD)
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"{porch.url}/")


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def follow(tab, name):
    tab.get_by_role("link", name=name).first.click()
    tab.wait_for_load_state()
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def see(tab, text):
    expect(tab.get_by_text(text).first).to_be_visible()
    tab.wait_for_load_state("domcontentloaded")  # a new page shows before its forms have a script


def answer_dialogs(tab, *, yes=True):
    """Returns a list that gathers their words."""
    asked = []

    def answer(dialog):
        asked.append(dialog.message)
        dialog.accept() if yes else dialog.dismiss()

    tab.on("dialog", answer)
    return asked
