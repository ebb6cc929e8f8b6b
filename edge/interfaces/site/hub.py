"""A hub's side of the site, put together."""

import itertools
from collections.abc import Callable

from nats.aio.client import Client as Nats

from edge.domain.site.hub_edits import epoch_token
from edge.domain.site_records import Stamp
from edge.interfaces.client.connection import Client
from edge.interfaces.site.answers import Answerer
from edge.interfaces.site.broker import Broker
from edge.interfaces.site.connection import ask, connected, run_while_connected
from edge.interfaces.site.mirror import Mirror
from edge.interfaces.site.publisher import Publisher
from edge.service.messages.site_link import AwaitUnlocks, StartEpoch
from edge.system.errors import FacelatchError

_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}


class HubService:
    def __init__(self, door: Client, report: Callable[[str | None], None]) -> None:
        self._door = door
        self._report = report
        self._mirror = Mirror(door)
        self._broker = Broker(door.places.state)
        self._epoch = self._seen_epoch = 0
        self._serials = itertools.count(1)

    def close(self) -> None:
        self._broker.close()

    async def serve(self) -> None:
        """For one connection. Each checks all that the broker holds, and sends what it lacks."""
        if not self._epoch or self._is_overtaken():
            self._epoch = await ask(self._door, StartEpoch(self._seen_epoch), int)
            self._serials = itertools.count(1)
        await self._mirror.follow(wait=False)
        hub = self._mirror.hub
        self._broker.keep(hub, check_files=True)
        host, _, port = hub.listen.rpartition(":")
        address = f"{_ANY_ADDRESS.get(host, host)}:{port}"
        try:
            async with connected(
                address, hub.keys.certificate, "hub", hub.keys.password, "inbox"
            ) as broker:
                await self._run(broker)
        except FacelatchError as error:
            raise FacelatchError(f"nats-server, on {hub.listen}: {error}") from error

    async def _run(self, broker: Nats) -> None:
        token = epoch_token(self._mirror.hub, self._epoch)
        stamps = (Stamp(self._epoch, serial, token) for serial in self._serials)
        publisher = Publisher(broker, self._mirror, self._door.places, stamps)
        answerer = Answerer(self._door, self._mirror, publisher)
        await publisher.prepare()
        await broker.subscribe("up.*.ask", cb=answerer.hear)
        for door_id in self._mirror.hub.doors:
            await broker.publish(f"wake.{door_id}")
        try:
            await run_while_connected(
                broker,
                self._follow(publisher, answerer),
                self._pass_on_unlocks(broker),
                publisher.keep_manifests(),
                publisher.keep_faces(),
                publisher.keep_sweeping(),
            )
        finally:
            answerer.close()

    def _is_overtaken(self) -> bool:
        """By a restore, or by a door that has heard from a later copy of this hub."""
        return self._mirror.hub.epoch != self._epoch or self._seen_epoch > self._epoch

    async def _follow(self, publisher: Publisher, answerer: Answerer) -> None:
        while True:
            self._report(publisher.face_trouble)
            changed = await self._mirror.follow(wait=True)
            self._seen_epoch = max(self._seen_epoch, answerer.latest_epoch)
            if self._is_overtaken():
                return
            if changed:
                publisher.changed.set()
            if not answerer.joining.locked():
                answerer.drop_abandoned_uploads()
                self._broker.keep(self._mirror.hub)

    async def _pass_on_unlocks(self, broker: Nats) -> None:
        while True:
            for door_id in await ask(self._door, AwaitUnlocks(), list[str]):
                await broker.publish(f"wake.{door_id}", b"unlock")
