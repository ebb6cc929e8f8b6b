"""A door fetches the model and the templates that it lacks."""

import asyncio

import msgspec

from edge.domain.site_records import PartRef
from edge.interfaces.client.connection import Client
from edge.interfaces.site import wire
from edge.interfaces.site.connection import ask
from edge.interfaces.site.fingerprints import by_shard, fingerprint
from edge.interfaces.site.uplink import Uplink
from edge.recognition.bundle.archive import check_archive, model_tag, read_manifest
from edge.service.face_jobs import MODEL_FILE
from edge.service.messages.site_link import AdoptFaces
from edge.store.templates import TemplateStore
from edge.system.errors import BundleError
from edge.system.places import Places
from edge.system.private import scratch_folder, write_private

_SHARDS_AT_ONCE = 4


async def fetch_faces(door: Client, hub: Uplink, wanted: PartRef, *, check_model: bool) -> bool:
    """It goes by what is on the disk, so whatever is lost or damaged there comes again.

    Returns whether the door kept them all. It drops a face that its roster has yet to name.
    """
    index = msgspec.json.decode(await hub.part(wanted), type=wire.FaceIndex)
    has_model = await asyncio.to_thread(_model_at, door.places, check_model) == index.model
    own = await asyncio.to_thread(_fingerprints, door.places, index.model)
    differing = _differing(index, own)
    if has_model and not differing and own.keys() <= index.shards.keys():
        return True
    with scratch_folder(door.places.state) as draft:
        if not has_model:
            with write_private(draft / MODEL_FILE) as file:
                async for chunks in hub.parts(index.model_parts, _SHARDS_AT_ONCE):
                    file.writelines(chunks)
        decode = msgspec.msgpack.Decoder(list[wire.Template]).decode
        async for shards in hub.parts((index.shards[n].part for n in differing), _SHARDS_AT_ONCE):
            templates = (template for shard in shards for template in decode(shard))
            await asyncio.to_thread(TemplateStore(draft).add, index.model, templates)
        await ask(door, AdoptFaces(draft.name))
    return not _differing(index, await asyncio.to_thread(_fingerprints, door.places, index.model))


def _differing(index: wire.FaceIndex, own: dict[int, bytes]) -> set[int]:
    return {n for n, shard in index.shards.items() if shard.fingerprint != own.get(n)}


def _model_at(places: Places, check: bool) -> str | None:
    try:
        if check:
            check_archive(places.bundle)
        return model_tag(read_manifest(places.bundle))
    except BundleError:
        return None


def _fingerprints(places: Places, model: str) -> dict[int, bytes]:
    try:
        checksums = TemplateStore(places.state).checksums(model)
    except BundleError:
        return {}
    return {n: fingerprint(faces, checksums) for n, faces in by_shard(checksums).items()}
