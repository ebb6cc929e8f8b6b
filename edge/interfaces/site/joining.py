"""A door takes up an invitation."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import AsyncExitStack

from msgspec.structs import replace

from edge.domain.site_records import Contact
from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.interfaces.site import wire
from edge.interfaces.site.connection import RefusedError, ask
from edge.interfaces.site.uplink import Uplink, uplink
from edge.service.messages.site import JoinSite, WriteOffer
from edge.service.messages.site_link import Admission
from edge.system.errors import FacelatchError

_START_SECONDS = 15
_RELOAD_SECONDS = 3  # for the hub to tell its broker of the invitation
_ADMISSION_SECONDS = 900


async def join_site(
    door: Client, invitation: Contact, confirm: Callable[[Admission], None]
) -> None:
    """`confirm` is shown what happens to the door's own people, and raises to call it off."""
    # New secrets, so that whoever has seen the invitation cannot speak as this door.
    contact = replace(invitation, key=secrets.token_bytes(32), password=secrets.token_hex(16))
    async with AsyncExitStack() as stack:
        hub = await _reach(invitation, stack)
        with piped(door, WriteOffer(), None, outgoing=False) as (offer, written):
            await hub.upload(offer)
        written.result()
        question = wire.AskToJoin(contact.key, contact.password, None)
        plan: Admission = await hub.ask(question, Admission, _ADMISSION_SECONDS)
        await asyncio.to_thread(confirm, plan)
        plan = await hub.ask(
            replace(question, approval=plan.approval), Admission, _ADMISSION_SECONDS
        )
    await ask(door, JoinSite(contact, tuple(plan.barred), plan.former_ids))


async def _reach(invitation: Contact, stack: AsyncExitStack) -> Uplink:
    """The hub may have been started only a moment ago."""
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            hub = await stack.enter_async_context(uplink(invitation, invited=True))
            await hub.ask(wire.Chunk(0, b""), seconds=2)
        except FacelatchError as error:
            await stack.aclose()
            if isinstance(error, RefusedError):
                deadline = min(deadline, time.monotonic() + _RELOAD_SECONDS)
            if time.monotonic() < deadline:
                await asyncio.sleep(0.1)
            elif isinstance(error, RefusedError):
                raise FacelatchError(
                    "that invitation has expired, or was used or withdrawn. Make another."
                ) from None
            else:
                raise
        else:
            return hub
