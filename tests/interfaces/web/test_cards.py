"""Adding a card by holding it to the reader, from the page and through the API."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge.domain.roles import Role
from edge.service.messages.accounts import AddToken, IssuedToken
from edge.service.messages.cards import ReadCard
from edge.system.errors import FacelatchError
from tests.interfaces.web.owner import Caller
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
