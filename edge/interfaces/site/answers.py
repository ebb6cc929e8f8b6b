"""The hub answers its doors' questions."""

import asyncio
import hmac
from contextlib import ExitStack, suppress
from typing import IO, Any

import msgspec
from nats.aio.msg import Msg

from edge.domain.site.hub_edits import epoch_token
from edge.domain.site_records import SiteDoor
from edge.interfaces.client.connection import Client
from edge.interfaces.site import wire
from edge.interfaces.site.connection import FAILURES, ask, ask_with
from edge.interfaces.site.mirror import Mirror
from edge.interfaces.site.publisher import Publisher
from edge.interfaces.site.sealing import NONCE, seal, unseal
from edge.service.messages.site_link import (
    MAX_OFFER_BYTES,
    Admission,
    AdmitDoor,
    ClaimUnlock,
    FinishUnlock,
    TakeFaceOffer,
    TakeReport,
)
from edge.system.errors import Answer, ErrorReport, FacelatchError
from edge.system.private import scratch_file

_MOST_AT_ONCE = 3
"""For each door, so that one cannot crowd out the rest."""
_REPLY_SECONDS = 0.2  # for the broker to pass an answer on
_QUESTION: Any = wire.Question


class Answerer:
    def __init__(self, door: Client, mirror: Mirror, publisher: Publisher) -> None:
        self._door = door
        self._mirror = mirror
        self._publisher = publisher
        self._tasks: dict[str, set[asyncio.Task[None]]] = {}
        self._uploads: dict[str, tuple[ExitStack, IO[bytes]]] = {}
        self.joining = asyncio.Lock()
        """Held until a new door has its answer. Reloading the broker would cut it off."""
        self.latest_epoch = 0
        """That any door has had."""

    async def hear(self, message: Msg) -> None:
        if sender := self._mirror.hub.doors.get(message.subject.split(".")[1]):
            tasks = self._tasks.setdefault(sender.id, set())
            if len(tasks) < _MOST_AT_ONCE:
                tasks.add(task := asyncio.create_task(self._respond(sender, message)))
                task.add_done_callback(tasks.discard)

    def drop_abandoned_uploads(self) -> None:
        """They hold the faces of a door that has not joined."""
        for door_id in self._uploads.keys() - self._mirror.hub.doors.keys():
            self._uploads.pop(door_id)[0].close()

    def close(self) -> None:
        for stack, _ in self._uploads.values():
            stack.close()

    async def _respond(self, sender: SiteDoor, message: Msg) -> None:
        async def reply() -> None:
            try:
                answer = Answer(
                    msgspec.Raw(msgspec.json.encode(await self._answer(sender, question)))
                )
            except (FacelatchError, OSError) as error:
                answer = Answer(error=ErrorReport.of(error))
            await message.respond(seal(sender.key, b"answer" + message.data[:NONCE], answer))

        with suppress(*FAILURES):
            question = unseal(sender.key, b"question", message.data, _QUESTION)
            if isinstance(question, wire.AskToJoin):
                async with self.joining:
                    await reply()
                    await asyncio.sleep(_REPLY_SECONDS)
            else:
                await reply()

    async def _answer(self, sender: SiteDoor, question: wire.Question) -> object:
        is_invited = sender.invited_until is not None
        match question:
            case wire.Chunk() if is_invited:
                self._take_chunk(sender, question)
                return None
            case wire.AskToJoin(key, password, approval) if is_invited:
                request = AdmitDoor(sender.id, key, password, approval)
                admission = await ask(self._door, request, Admission, self._upload_of(sender))
                if approval:
                    self._uploads.pop(sender.id)[0].close()
                return admission
            case wire.Report() if not is_invited:
                return await self._take_report(sender, question)
            case wire.OfferFace(offer) if not is_invited:
                await ask_with(self._door, TakeFaceOffer(sender.id), [msgspec.json.encode(offer)])
                return None
            case wire.AskForUnlock() if not is_invited:
                return await ask(self._door, ClaimUnlock(sender.id), str | None)
            case wire.UnlockDone(failure) if not is_invited:
                return await ask(self._door, FinishUnlock(sender.id, failure))
        raise FacelatchError("the hub does not take that from this door.")

    async def _take_report(self, sender: SiteDoor, question: wire.Report) -> wire.Receipt:
        stamp = question.report.stamp
        if hmac.compare_digest(stamp.token, epoch_token(self._mirror.hub, stamp.epoch)):
            self.latest_epoch = max(self.latest_epoch, stamp.epoch)
        journal_end = await ask(self._door, TakeReport(sender.id, question.report), float | None)
        if (published := self._publisher.published.get(sender.id)) is None:
            return wire.Receipt(journal_end, False, None)
        is_behind = stamp < published.stamp
        return wire.Receipt(
            journal_end, stamp == published.stamp, published.sealed if is_behind else None
        )

    def _take_chunk(self, sender: SiteDoor, chunk: wire.Chunk) -> None:
        if chunk.offset == 0:
            if earlier := self._uploads.pop(sender.id, None):
                earlier[0].close()
            stack = ExitStack()
            path = stack.enter_context(scratch_file(self._door.places.state))
            self._uploads[sender.id] = stack, stack.enter_context(path.open("w+b", buffering=0))
        file = self._upload_of(sender)
        if file.seek(0, 2) != chunk.offset or chunk.offset + len(chunk.data) > MAX_OFFER_BYTES:
            raise FacelatchError(
                f"that upload is out of order, or over {MAX_OFFER_BYTES >> 20:,} MB."
            )
        file.write(chunk.data)

    def _upload_of(self, sender: SiteDoor) -> IO[bytes]:
        if sender.id not in self._uploads:
            raise FacelatchError("the hub has restarted meanwhile. Try again.")
        file = self._uploads[sender.id][1]
        file.seek(0)
        return file
