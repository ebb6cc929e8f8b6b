"""A door's side of the site: it follows the hub's manifests, and reports back."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import msgspec
from nats.aio.msg import Msg

from edge import __version__
from edge.domain.site.update import Manifest, OutdatedError, RosterIndex, shards_wanted
from edge.domain.site_records import Contact, Membership
from edge.interfaces.client.connection import Client
from edge.interfaces.site import wire
from edge.interfaces.site.connection import FAILURES, ask, ask_with, run_while_connected, wait_for
from edge.interfaces.site.member_faces import fetch_faces
from edge.interfaces.site.sealing import ForgedError, open_manifest
from edge.interfaces.site.uplink import HubAwayError, MissingPartError, Uplink, uplink
from edge.service.messages.door import GetStatus, Status, UnlockOnce
from edge.service.messages.history import GetEvents, News
from edge.service.messages.site_link import (
    ApplyRoster,
    DoorReport,
    FaceOffer,
    GetSiteRole,
    NextFaceOffer,
    ReadUnsent,
    RenewLease,
    SiteRole,
)
from edge.store.broker_files import MANIFESTS
from edge.store.entries import Entry
from edge.system.errors import FacelatchError

REPORT_SECONDS = 10.0
_RETRY_SECONDS = 1.0
_UNLOCK_SECONDS = 1.0
_OFFER_SECONDS = 60.0
_PARTS_AT_ONCE = 32
_MOST_REPORTED = 50
_FACES_RETRY_SECONDS = 10.0


async def follow_hub(door: Client, contact: Contact, report: Callable[[str | None], None]) -> None:
    """For one connection."""
    async with uplink(contact) as hub:
        await _Member(door, hub, report).run()


class _Member:
    def __init__(self, door: Client, hub: Uplink, report: Callable[[str | None], None]) -> None:
        self._door = door
        self._hub = hub
        self._report = report
        self._newest: Manifest | None = None
        self._roster_trouble: str | None = None
        self._face_trouble: str | None = None
        self._has_streams = asyncio.Event()
        """A broker that keeps them in memory starts with none, and then never answers."""
        self._new_manifest, self._new_faces, self._news, self._new_offers = (
            asyncio.Event() for _ in range(4)
        )

    async def run(self) -> None:
        async def on_manifest(message: Msg) -> None:
            self._offer(message.data)

        async def on_wake(message: Msg) -> None:
            if message.data:
                with suppress(FacelatchError):
                    await self._unlock()
            self._news.set()

        broker, door_id = self._hub.broker, self._hub.contact.door_id
        await broker.subscribe(f"{MANIFESTS}.{door_id}", cb=on_manifest)
        await broker.subscribe(f"wake.{door_id}", cb=on_wake)
        jobs = self._keep_roster(), self._keep_faces(), self._keep_reporting(), self._watch_events()
        await run_while_connected(
            broker, self._read_stored_manifest(), self._keep_offering(), *jobs
        )

    async def _read_stored_manifest(self) -> None:
        """The broker has it even while the hub is down. One with no stream yet never answers."""
        with suppress(*FAILURES):
            self._offer(await self._hub.stored_manifest())
        await asyncio.Future()

    def _offer(self, sealed: bytes | None) -> None:
        with suppress(ForgedError):
            manifest = open_manifest(self._hub.contact, sealed or b"")
            if self._newest is None or manifest.stamp >= self._newest.stamp:
                self._newest = manifest
                self._new_manifest.set()
                self._has_streams.set()

    async def _membership(self) -> Membership:
        role: SiteRole = await ask(self._door, GetSiteRole(), SiteRole)
        own = role.membership
        if own is None or own.contact != self._hub.contact:
            raise FacelatchError("this door has left the site.")
        return own

    async def _keep_roster(self) -> None:
        while True:
            await wait_for(self._new_manifest)
            own, manifest = await self._membership(), self._newest
            if manifest and manifest.stamp > own.stamp:
                try:
                    await self._apply(own, manifest)
                    self._roster_trouble = None
                except (MissingPartError, OutdatedError):  # a newer manifest is on its way
                    await asyncio.sleep(_RETRY_SECONDS)
                except (FacelatchError, msgspec.DecodeError) as error:  # the next receipt has it
                    self._roster_trouble = f"cannot take the hub's roster: {error}"
                    await asyncio.sleep(_RETRY_SECONDS)
                self._news.set()
                self._new_faces.set()

    async def _apply(self, own: Membership, manifest: Manifest) -> None:
        """All of it at once, and before any face, so that no revocation waits."""
        lines = [await self._hub.part(manifest.roster) + b"\n"]
        index = msgspec.json.decode(lines[0], type=RosterIndex)
        wanted = shards_wanted(own, index)
        refs = (ref for number, ref in index.shards.items() if number in wanted)
        async for shards in self._hub.parts(refs, _PARTS_AT_ONCE):
            lines += shards
        request = ApplyRoster(manifest, tuple(wanted), sum(s.count(b"\n") for s in lines[1:]))
        await ask_with(self._door, request, lines)

    async def _keep_faces(self) -> None:
        fetched, is_whole = None, False
        await self._has_streams.wait()
        while True:
            wanted = (await self._membership()).faces
            if wanted and not (wanted == fetched and is_whole):
                try:
                    is_whole = await fetch_faces(
                        self._door, self._hub, wanted, check_model=fetched is None
                    )
                    fetched, self._face_trouble = wanted, None
                except MissingPartError:
                    pass
                except FacelatchError as error:
                    self._face_trouble = f"cannot take the site's faces: {error}"
            await wait_for(self._new_faces, None if wanted == fetched else _FACES_RETRY_SECONDS)

    async def _watch_events(self) -> None:
        latest = None
        while True:
            news = await ask(self._door, GetEvents(latest), News)
            latest = news.latest
            if news.events:
                self._news.set()
                self._new_offers.set()

    async def _keep_offering(self) -> None:
        while True:
            with suppress(FacelatchError):
                if await self._offer_faces():
                    await wait_for(self._new_offers)
                    continue
            await asyncio.sleep(_FACES_RETRY_SECONDS)

    async def _offer_faces(self) -> bool:
        """Whether the hub took them all. One that it refuses holds up no other."""
        asking = NextFaceOffer()
        while offer := await ask(self._door, asking, FaceOffer | None):
            try:
                await self._hub.ask(wire.OfferFace(offer), seconds=_OFFER_SECONDS)
                asking = NextFaceOffer(offer.id, asking.refused)
            except FAILURES:
                asking = NextFaceOffer(None, (*asking.refused, offer.id))
        return not asking.refused

    async def _keep_reporting(self) -> None:
        journal_end: float | None = None
        while True:
            own = await self._membership()
            entries = [] if journal_end is None else await self._unsent(journal_end)
            status = await ask(self._door, GetStatus(), Status)
            report = DoorReport(
                own.stamp,
                own.generation,
                __version__,
                status,
                own.uses,
                own.removals,
                own.held,
                own.held_approval,
                own.kept_out[:_MOST_REPORTED],
                entries,
                journal_end,
            )
            try:
                receipt = await self._hub.ask(wire.Report(report), wire.Receipt)
            except FacelatchError as error:
                self._report(str(error))
                await wait_for(
                    self._news, (1 if isinstance(error, HubAwayError) else 5) * _RETRY_SECONDS
                )
                continue
            self._report(self._roster_trouble or self._face_trouble)
            self._offer(receipt.manifest)
            if receipt.is_current:
                await ask(self._door, RenewLease())
            has_moved, journal_end = receipt.journal_end != journal_end, receipt.journal_end
            if not has_moved:
                await wait_for(self._news, REPORT_SECONDS)

    async def _unsent(self, after: float) -> list[Entry]:
        """A broken journal has its own alarm, which the hub must still hear of."""
        with suppress(FacelatchError):
            return list(await ask(self._door, ReadUnsent(after), list[Entry]))
        return []

    async def _unlock(self) -> None:
        """An order is the answer to the door's own question, so the door can tell its age."""
        asked = time.monotonic()
        by = await self._hub.ask(wire.AskForUnlock(), str | None, _UNLOCK_SECONDS)
        if by is None or time.monotonic() - asked > _UNLOCK_SECONDS:
            return
        failure = None
        try:
            await ask(
                replace(self._door, through=f"site, for {by}"[:100], issued=asked), UnlockOnce()
            )
        except FacelatchError as error:
            failure = str(error)
        await self._hub.ask(wire.UnlockDone(failure))
