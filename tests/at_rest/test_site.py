"""A site whose hub and door each have a key of their own."""

import pytest

from edge.store.broker_files import broker_folder
from edge.store.templates import TemplateStore
from edge.system.at_rest.record import fetch_key
from tests.at_rest.card import forget_keys, found_on_card, write_key
from tests.interfaces.site.rig import Site
from tests.rig.board import wait_until


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    yield site
    site.switch_off()


def templates(state):
    forget_keys()
    fetch_key(state)
    return {vector for _, vector in TemplateStore(state).vectors(None)}


def test_faces_pass_between_keys_and_a_revocation_needs_none(site, stick, orl_household):
    hub, hubs_key = site.hub, write_key(stick.with_name("hub.key"))
    hub("install", orl_household.bundle)
    hub("people", "add", "Ann", "--card", "1")
    site.start_hub()
    door = site.porch("front")
    door.say("encryption", "on", "--key-file", stick)
    site.join(door, "front", "--everyone")
    known = templates(hub.state)
    wait_until(lambda: templates(door.board.state) == known)
    assert list(broker_folder(hub.state).rglob("*.blk"))
    hub("encryption", "on", "--key-file", hubs_key)
    wait_until(lambda: not list(broker_folder(hub.state).rglob("*.blk")))
    for state in (hub.state, door.board.state):
        assert found_on_card(state, {"templates": known}) == set()

    site.kill_hub()
    door.kill()
    TemplateStore(door.board.state).discard()
    doors_away, hubs_away = (key.rename(key.with_suffix(".away")) for key in (stick, hubs_key))
    site.start_hub()
    door.daemon = door.board.start()
    door.daemon.expect("alarm", alarm="key")
    door.enter(1)
    hub("people", "suspend", "Ann")
    site.settle("front")
    assert door.refusal(1) == "suspended"
    doors_away.rename(stick)
    door.daemon.expect("clear", alarm="key")
    hubs_away.rename(hubs_key)
    wait_until(lambda: templates(door.board.state) == known)
