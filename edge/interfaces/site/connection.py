"""Reaching the broker, and the control process, from asyncio."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import IO, Any, TypeVar

from nats import errors
from nats.aio.client import Client as Nats

from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.service.messages.base import Request
from edge.system.errors import FacelatchError

Result = TypeVar("Result")

FAILURES = (FacelatchError, OSError, errors.Error)
"""All of which may pass, so whatever met one is tried again."""
_PING_SECONDS = 3

logging.getLogger("asyncio").setLevel(logging.ERROR)  # it warns whenever a TLS peer hangs up


class RefusedError(FacelatchError):
    """The broker does not know that user."""


@asynccontextmanager
async def connected(
    address: str, certificate: bytes, user: str, password: str, inbox: str
) -> AsyncIterator[Nats]:
    """It never reconnects: a message that was queued meanwhile would arrive late."""

    async def ignore(error: Exception) -> None:
        pass

    pinned = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    pinned.check_hostname = False
    pinned.load_verify_locations(cadata=certificate)
    broker = Nats()
    try:
        try:
            await broker.connect(
                f"tls://{address}",
                tls=pinned,
                user=user,
                password=password,
                inbox_prefix=inbox,
                allow_reconnect=False,
                connect_timeout=5,
                ping_interval=_PING_SECONDS,
                max_outstanding_pings=3,
                error_cb=ignore,
            )
        except (ssl.SSLCertVerificationError, errors.SecureConnWantedError):
            raise FacelatchError(f"whatever answers at {address} is not this site's hub.") from None
        except (OSError, errors.Error) as error:
            if "authorization violation" in str(error).lower():
                raise RefusedError(f"the hub at {address} no longer knows this door.") from None
            cause = getattr(error, "strerror", None) or str(error) or "no answer"
            raise FacelatchError(f"cannot reach the hub at {address}: {cause}.") from None
        yield broker
    finally:
        with suppress(*FAILURES):
            await asyncio.wait_for(broker.close(), 1)


async def run_while_connected(broker: Nats, *jobs: Coroutine[Any, Any, None]) -> None:
    """Until one of them ends or fails, or the connection does."""

    async def watch() -> None:
        while broker.is_connected:
            await asyncio.sleep(0.25)
        raise FacelatchError("the connection to the broker was lost.")

    tasks = [asyncio.create_task(job) for job in (watch(), *jobs)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def ask(
    door: Client, request: Request, kind: Any = None, file: IO[bytes] | None = None
) -> Any:
    return await asyncio.to_thread(lambda: door.ask(request, kind, file))


async def ask_with(door: Client, request: Request, lines: Iterable[bytes]) -> None:
    """For a request that comes with a file."""

    def send() -> None:
        # If the door stops reading, its answer says why.
        with suppress(BrokenPipeError), piped(door, request, None, outgoing=True) as (pipe, answer):
            pipe.writelines(lines)
        answer.result()

    await asyncio.to_thread(send)


async def wait_for(event: asyncio.Event, seconds: float | None = None) -> None:
    """And clear it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    event.clear()
