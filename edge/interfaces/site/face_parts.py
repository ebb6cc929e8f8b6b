"""The hub cuts the model and the templates into each audience's parts."""

import asyncio
from collections.abc import Collection, Iterator

import msgspec

from edge.domain.audience import Audience
from edge.domain.rules import Rules
from edge.domain.site_records import PartRef
from edge.interfaces.site import wire
from edge.interfaces.site.fingerprints import by_shard, fingerprint
from edge.interfaces.site.parts import PartStore
from edge.interfaces.site.roster_parts import as_sent
from edge.recognition.bundle.archive import check_archive, model_tag, read_manifest
from edge.store.templates import TemplateStore
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import BundleError
from edge.system.files import change_stamp
from edge.system.places import Places


class FaceParts:
    def __init__(self, parts: PartStore, places: Places) -> None:
        self._parts = parts
        self._places = places
        self._templates = TemplateStore(places.state)
        self._model: tuple[str, list[PartRef]] = "", []
        self._shards: dict[bytes, PartRef] = {}
        """By fingerprint."""
        self.indexes: dict[Audience, PartRef] = {}
        self.model = ""
        """The tag of the one that they name."""

    def files_stamp(self) -> tuple[object, ...]:
        lacks_key = FolderCipher(self._places.state).lacks_key
        return *map(change_stamp, (self._places.bundle, self._templates.path)), lacks_key

    async def publish(self, rules: Rules, audiences: Collection[Audience]) -> None:
        if not (audiences and self._places.bundle.exists()):
            self.withdraw()
            return
        model, model_parts = await self._publish_model()
        checksums = await asyncio.to_thread(self._templates.checksums, model)
        shards, indexes = {}, {}
        for audience in audiences:
            index = wire.FaceIndex(model, model_parts, {})
            faces = await asyncio.to_thread(_faces_of, rules, audience, checksums)
            for number, ids in sorted(faces.items()):
                key = fingerprint(ids, checksums)
                if key not in self._shards:
                    rows = await asyncio.to_thread(self._templates.rows, model, sorted(ids))
                    self._shards[key] = await self._parts.put(msgspec.msgpack.encode(rows))
                shards[key] = self._shards[key]
                index.shards[number] = wire.FaceShard(key, shards[key])
            indexes[audience] = await self._parts.put(msgspec.json.encode(index))
        self._shards, self.indexes, self.model = shards, indexes, model

    def withdraw(self) -> None:
        self._model, self._shards, self.indexes = ("", []), {}, {}

    def needed(self) -> Iterator[PartRef]:
        yield from (*self._model[1], *self._shards.values(), *self.indexes.values())

    async def _publish_model(self) -> tuple[str, list[PartRef]]:
        path = self._places.bundle
        before, manifest = change_stamp(path), read_manifest(path)
        if manifest.people:
            raise BundleError("the installed bundle holds templates. Install it again.")
        if model_tag(manifest) != self._model[0]:
            await asyncio.to_thread(check_archive, path)
            refs = []
            with path.open("rb") as file:
                while chunk := file.read(wire.CHUNK_BYTES):
                    refs.append(await self._parts.put(chunk))
            if change_stamp(path) != before:
                raise BundleError("the model changed while it was being sent.")
            self._model, self._shards = (model_tag(manifest), refs), {}
        return self._model


def _faces_of(rules: Rules, audience: Audience, stored: Collection[str]) -> dict[int, list[str]]:
    people = (as_sent(person, audience, rules) for person in rules.people.values() if person.face)
    return by_shard(p.face.id for p in people if p and p.face and p.face.id in stored)
