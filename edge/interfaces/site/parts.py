"""The hub's parts on the broker: each stored once, and erased when no door needs it any more."""

from collections.abc import Collection
from contextlib import suppress

from nats.js import JetStreamContext, api
from nats.js.errors import APIError, NotFoundError

from edge.domain.site_records import PartRef
from edge.interfaces.site.sealing import seal_part
from edge.store.broker_files import MANIFESTS, PARTS
from edge.system.errors import FacelatchError


async def create_streams(streams: JetStreamContext, *, in_memory: bool) -> None:
    """Like key-value buckets, but those forbid erasing a message."""
    storage = api.StorageType.MEMORY if in_memory else api.StorageType.FILE
    for name in (MANIFESTS, PARTS):
        with suppress(NotFoundError):
            if (await streams.stream_info(name)).config.storage != storage:
                await streams.delete_stream(name)
        config = api.StreamConfig(
            name, subjects=[f"{name}.*"], max_msgs_per_subject=1, allow_direct=True, storage=storage
        )
        await streams.add_stream(config)


class PartStore:
    def __init__(self, streams: JetStreamContext, secret: bytes) -> None:
        self._streams = streams
        self._secret = secret
        self._stored: set[bytes] = set()
        self._recent: set[bytes] = set()
        """Put or needed since the last sweep. A door may still be fetching them."""

    async def load(self) -> None:
        self._stored = await self._listed()

    async def put(self, content: bytes) -> PartRef:
        ref, sealed = seal_part(self._secret, content)
        self._recent.add(ref.digest)
        if ref.digest not in self._stored:
            await self._streams.publish(_subject(ref.digest), sealed)
            self._stored.add(ref.digest)
        return ref

    def unneeded(self, needed: Collection[bytes]) -> set[bytes]:
        found = self._stored.difference(needed, self._recent)
        self._recent = set(needed)
        return found

    async def erase(self, digest: bytes) -> None:
        """NATS overwrites a deleted message in its files."""
        with suppress(NotFoundError):
            stored = await self._streams.get_last_msg(PARTS, _subject(digest), direct=True)
            if digest not in self._recent:  # it may have been put again meanwhile
                self._stored.discard(digest)
                with suppress(APIError):
                    await self._streams.delete_msg(PARTS, stored.seq or 0)

    async def check(self) -> None:
        expected = set(self._stored)
        if (expected - await self._listed()) & self._stored:
            raise FacelatchError("the broker has lost some of its files.")

    async def _listed(self) -> set[bytes]:
        info = await self._streams.stream_info(PARTS, subjects_filter=f"{PARTS}.*")
        return {bytes.fromhex(name.partition(".")[2]) for name in info.state.subjects or ()}


def _subject(digest: bytes) -> str:
    return f"{PARTS}.{digest.hex()}"
