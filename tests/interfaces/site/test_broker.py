"""The hub's own nats-server."""

import asyncio
import os
import socket
from contextlib import closing, suppress

import pytest
from msgspec.structs import replace

from edge.domain.site_records import Hub, SiteDoor
from edge.interfaces.site.broker import Broker
from edge.interfaces.site.connection import connected
from edge.interfaces.site.keys import new_hub_keys
from edge.system.errors import FacelatchError
from tests.interfaces.site.rig import spare_address
from tests.rig.board import wait_until


@pytest.fixture
def hub():
    return Hub("hub", address := spare_address(), address, new_hub_keys())


def test_it_runs_in_any_folder_and_learns_of_a_door_while_it_starts(hub, tmp_path):
    state = tmp_path / os.fsdecode('a "b" $c \\u0041 \x01 é😀'.encode() + b"\xff")
    state.mkdir()
    with_door = replace(hub, doors={"id": SiteDoor("id", "back", b"", "secret")})

    async def knows_the_door():
        broker.keep(with_door)
        with suppress(FacelatchError):
            async with connected(hub.address, hub.keys.certificate, "door-id", "secret", "inbox"):
                return True

    with closing(Broker(state)) as broker:
        broker.keep(hub)
        wait_until(lambda: asyncio.run(knows_the_door()))
    with socket.create_server(("127.0.0.1", int(hub.listen.partition(":")[2]))):
        assert (state / "broker" / "jetstream").is_dir()


def test_a_port_that_is_taken_is_named(hub, tmp_path):
    with (
        socket.create_server(("127.0.0.1", int(hub.listen.partition(":")[2]))),
        pytest.raises(FacelatchError, match=f"cannot listen at {hub.listen}: Address already"),
    ):
        Broker(tmp_path).keep(hub)
