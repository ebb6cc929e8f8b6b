"""Adding a card by holding it to the reader, from the page and through the API."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge.domain.roles import Role
from edge.service.messages.accounts import AddToken, IssuedToken
from edge.service.messages.cards import ReadCard
from edge.system.errors import FacelatchError
from tests.interfaces.web.owner import Caller
from tests.interfaces.web.phone import press, see, sign_in
from tests.rig.board import wait_until


def is_waiting(porch):
    with pytest.raises(FacelatchError) as refusal:
        porch.owner.ask(ReadCard(seconds=1e-6))
    return "waiting for another" in str(refusal.value)


def test_through_the_api(porch):
    porch.add("Bob", 3)
    token = porch.owner.ask(AddToken("desk", Role.MANAGER), IssuedToken).token
    request = "POST", "/api/v1/people/Bob/card", None, {"Authorization": f"Bearer {token}"}
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(Caller(porch.port).send, *request)
        time.sleep(0.3)
        wait_until(lambda: is_waiting(porch))
        porch.show_card(4)
    assert answer.result().json["cards"] == ["0:3", "0:4/26"]
    assert not {"unlock", "deny"} & {entry.event for entry in porch.journal()}


def test_on_the_page_with_a_change_of_mind(porch, tab):
    porch.add("Cy", 5)
    sign_in(tab, porch)
    tab.goto(f"{porch.url}/person?name=Cy")
    for finish in (lambda: press(tab, "Stop waiting"), lambda: porch.show_card(6)):
        wait_until(lambda: not is_waiting(porch))
        press(tab, "Read a card")
        see(tab, "Hold the card to the reader now.")
        wait_until(lambda: is_waiting(porch))
        finish()
    see(tab, "The card is theirs.")
    assert porch.listing("Cy").cards == ("0:5", "0:6/26")
