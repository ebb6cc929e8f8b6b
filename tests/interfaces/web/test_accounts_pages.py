"""Administrators, tokens and the audit trail, in a browser on the smallest phone."""

from playwright.sync_api import expect

from tests.interfaces.web.owner import Caller
from tests.interfaces.web.phone import answer_dialogs, press, see, sign_in

NAME = "<b>Wolfeschlegelsteinhausenbergerdorff"
GOOD = "plum tractor window"


def fits(tab):
    """With text at twice its size."""
    tab.evaluate("document.documentElement.style.fontSize = '200%'")
    tab.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), tab.url


def test_an_owner_adds_an_administrator_and_a_token_and_reads_the_trail(porch, tab):
    tab.set_viewport_size({"width": 320, "height": 568})
    answer_dialogs(tab)
    tab.goto(porch.url)
    fits(tab)
    sign_in(tab, porch)

    tab.goto(f"{porch.url}/administrators")
    form = tab.get_by_role("form", name="Add an administrator")
    form.get_by_label("Name").fill(NAME)
    form.get_by_label("Manager").check()
    form.get_by_label("Reason").fill("runs the desk")
    for password, outcome in (("password1234", "That password is common"), (GOOD, "Added.")):
        for field in ("new", "again"):
            form.locator(f"[name={field}]").fill(password)
        press(tab, "Add")
        see(tab, outcome)
    theirs = Caller(porch.port).sign_in(GOOD, name=NAME.upper())
    assert Caller(porch.port).try_password(GOOD).status == 403
    assert theirs.post("/mode", {"mode": "normal"}).status == 200

    fits(tab)
    card = tab.get_by_role("region", name=NAME)
    card.get_by_label("Viewer").check()
    card.get_by_role("button", name="Save role").click()
    see(tab, "The role is changed.")
    assert theirs.post("/mode", {"mode": "normal"}).status == 403
    fits(tab)
    card.get_by_role("button", name="Remove").click()
    see(tab, "Removed.")
    assert theirs.post("/mode", {"mode": "normal"}).status == 401
    assert theirs.get("/people").status == 303

    tab.goto(f"{porch.url}/tokens")
    tab.get_by_label("Name").fill("bookings")
    press(tab, "Make token")
    token = tab.locator("samp", has_text="facelatch_").inner_text()
    fits(tab)
    bearer = {"Authorization": f"Bearer {token}"}
    assert Caller(porch.port).send("GET", "/api/v1/me", headers=bearer).json["name"] == "bookings"
    tab.reload()
    expect(tab.get_by_text(token)).to_have_count(0)

    tab.goto(f"{porch.url}/account")
    fits(tab)
    tab.goto(f"{porch.url}/audit")
    for text in (
        "Role: from manager to viewer",
        "Reason: runs the desk",
        f"By {NAME}, on the page",
    ):
        see(tab, text)
    fits(tab)


def test_the_audit_trail_finds_part_of_a_name_and_the_journal_has_an_export(door):
    program, owner = door.program_with(door.add_token("desk", "manager")), door.browser_of("owner")
    for name in ("Ann Quill", "Bo Quill", "Cy"):
        program.post("/api/v1/people", json={"name": name})
    found = owner.get("/audit?person=quil").text
    assert [name in found for name in ("Ann Quill", "Bo Quill", ">Cy<")] == [True, True, False]
    program.get("/api/v1/people.csv")
    assert program.get("/api/v1/journal").json["items"][0]["reason"] == "people exported"
