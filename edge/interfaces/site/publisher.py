"""The hub keeps each door's manifest and parts on the broker."""

import asyncio
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from nats.aio.client import Client as Nats

from edge.domain.changes import changed_people
from edge.domain.rules import Rules
from edge.domain.site.hub_edits import hub_of
from edge.domain.site.update import Manifest
from edge.domain.site_records import Stamp
from edge.interfaces.site.connection import wait_for
from edge.interfaces.site.face_parts import FaceParts
from edge.interfaces.site.mirror import Mirror, audiences
from edge.interfaces.site.parts import PartStore, create_streams
from edge.interfaces.site.roster_parts import RosterParts
from edge.interfaces.site.sealing import seal_manifest
from edge.store.broker_files import MANIFESTS
from edge.system.at_rest.cipher import KeyMissingError
from edge.system.errors import BundleError, FacelatchError
from edge.system.places import Places
from edge.system.private import ENCRYPTION_RECORD

SWEEP_SECONDS = 3.0
_FACES_SECONDS = 0.5
_SWEEPS_BETWEEN_CHECKS = 20


class Published(NamedTuple):
    stamp: Stamp
    generation: int
    sealed: bytes


class Publisher:
    def __init__(
        self, broker: Nats, mirror: Mirror, places: Places, stamps: Iterator[Stamp]
    ) -> None:
        self._streams = broker.jetstream(timeout=30)
        self._mirror = mirror
        self._stamps = stamps
        self._parts = PartStore(self._streams, mirror.hub.keys.secret)
        self._roster = RosterParts(self._parts)
        self._faces = FaceParts(self._parts, places)
        self._is_encrypted = (places.state / ENCRYPTION_RECORD).exists
        self._in_memory = self._is_encrypted()
        """The card holds the keys to the parts, so an encrypted hub keeps the parts off it."""
        self._busy = {"roster", "faces"}
        self.changed = asyncio.Event()
        self.published: dict[str, Published] = {}
        """By door id."""
        self.face_trouble: str | None = None

    async def prepare(self) -> None:
        await create_streams(self._streams, in_memory=self._in_memory)
        await self._parts.load()

    async def keep_manifests(self) -> None:
        while True:
            self._busy.add("roster")
            rules = self._mirror.rules
            doors = audiences(rules)
            await self._roster.publish(rules, {audience for _, audience in doors})
            stamp, signing_key, published = next(self._stamps), hub_of(rules).keys.signing_key, {}
            for door, audience in doors:
                manifest = Manifest(
                    door.id,
                    stamp,
                    rules.generation,
                    self._roster.indexes[audience],
                    self._faces.indexes.get(audience),
                    door.lockdown,
                    door.approval,
                    door.uses_counted,
                    self._faces.model if audience in self._faces.indexes else None,
                )
                sealed = seal_manifest(signing_key, door, manifest)
                published[door.id] = Published(stamp, rules.generation, sealed)
            gone, self.published = self.published.keys() - published.keys(), published
            await asyncio.gather(
                *(
                    self._streams.publish(f"{MANIFESTS}.{k}", v.sealed)
                    for k, v in published.items()
                ),
                *(self._streams.purge_stream(MANIFESTS, subject=f"{MANIFESTS}.{k}") for k in gone),
            )
            self._busy.discard("roster")
            await wait_for(self.changed)

    async def keep_faces(self) -> None:
        """Apart from the roster, so that no revocation waits for them."""
        done: tuple[Rules, object] | None = None
        while True:
            rules = self._mirror.rules
            wanted = {audience for _, audience in audiences(rules)}
            state = wanted, self._faces.files_stamp()
            if done is None or done[1] != state or _faces_may_differ(done[0], rules):
                self._busy.add("faces")
                before = self._faces.indexes
                try:
                    await self._faces.publish(rules, wanted)
                    self.face_trouble = None
                except (BundleError, KeyMissingError) as error:
                    self._faces.withdraw()  # or a forgotten face would stay on the broker
                    self.face_trouble = f"cannot send the faces to the doors: {error}"
                self._busy.discard("faces")
                if self._faces.indexes != before:
                    self.changed.set()
            done = rules, state
            await asyncio.sleep(_FACES_SECONDS)

    async def keep_sweeping(self) -> None:
        """This is how forgetting reaches the broker's files."""
        for count in itertools.count(1):
            await asyncio.sleep(SWEEP_SECONDS)
            if self._is_encrypted() != self._in_memory:  # the next connection moves the streams
                raise FacelatchError("encryption was turned on or off.")
            if not (self._busy or self.changed.is_set()):
                needed = {ref.digest for ref in (*self._roster.needed(), *self._faces.needed())}
                for digest in self._parts.unneeded(needed):
                    await self._parts.erase(digest)
            if count % _SWEEPS_BETWEEN_CHECKS == 0:
                await self._parts.check()


def _faces_may_differ(old: Rules, new: Rules) -> bool:
    return any((was and was.face) or (now and now.face) for _, was, now in changed_people(old, new))
