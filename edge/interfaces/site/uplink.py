"""A door's line to its hub: questions with their answers, and parts from the broker."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import IO, Any

from nats import errors
from nats.aio.client import Client as Nats
from nats.js.errors import NotFoundError

from edge.domain.site_records import Contact, PartRef
from edge.interfaces.site import wire
from edge.interfaces.site.connection import connected
from edge.interfaces.site.sealing import NONCE, open_part, seal, unseal
from edge.store.broker_files import MANIFESTS, PARTS, user_name
from edge.system.errors import Answer, FacelatchError

_FETCH_SECONDS = 30


class HubAwayError(FacelatchError):
    def __str__(self) -> str:
        return "the hub's broker answers, but facelatch on the hub does not."


class MissingPartError(FacelatchError):
    def __str__(self) -> str:
        return "the broker lacks a part of the roster."


class Uplink:
    def __init__(self, broker: Nats, contact: Contact) -> None:
        self.broker = broker
        self.contact = contact
        self._streams = broker.jetstream(timeout=_FETCH_SECONDS)

    async def ask(self, question: wire.Question, kind: Any = None, seconds: float = 5) -> Any:
        """The answer opens only for this very question, so no earlier one can be played back."""
        key, sealed = self.contact.key, seal(self.contact.key, b"question", question)
        try:
            reply = await self.broker.request(f"up.{self.contact.door_id}.ask", sealed, seconds)
        except (errors.NoRespondersError, errors.TimeoutError):
            raise HubAwayError from None
        return unseal(key, b"answer" + sealed[:NONCE], reply.data, Answer).unwrap(kind)

    async def upload(self, file: IO[bytes]) -> None:
        offset = 0
        while data := await asyncio.to_thread(file.read, wire.CHUNK_BYTES):
            await self.ask(wire.Chunk(offset, data), seconds=_FETCH_SECONDS)
            offset += len(data)

    async def stored_manifest(self) -> bytes | None:
        return await self._stored(MANIFESTS, self.contact.door_id)

    async def part(self, ref: PartRef) -> bytes:
        if (sealed := await self._stored(PARTS, ref.digest.hex())) is None:
            raise MissingPartError
        return open_part(ref, sealed)

    async def parts(self, refs: Iterable[PartRef], at_once: int) -> AsyncIterator[list[bytes]]:
        wanted = list(refs)
        for start in range(0, len(wanted), at_once):
            yield await asyncio.gather(*map(self.part, wanted[start : start + at_once]))

    async def _stored(self, stream: str, name: str) -> bytes | None:
        try:
            return (await self._streams.get_last_msg(stream, f"{stream}.{name}", direct=True)).data
        except (NotFoundError, errors.NoRespondersError):
            return None


@asynccontextmanager
async def uplink(contact: Contact, *, invited: bool = False) -> AsyncIterator[Uplink]:
    user, inbox = user_name(contact.door_id, invited=invited), f"inbox.{contact.door_id}"
    async with connected(
        contact.address, contact.certificate, user, contact.password, inbox
    ) as broker:
        yield Uplink(broker, contact)
