"""Doors with real stores and site clients, and no camera or pins, many to a process.

Each prints the monotonic time at which it starts to go by a new generation of the hub's rules.
"""

import asyncio
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from edge.control.feed import Feed
from edge.control.server import serving
from edge.domain.rules import Rules
from edge.interfaces.client.connection import Client
from edge.interfaces.site.service import keep_in_touch
from edge.service import dispatch
from edge.service.context import Context
from edge.service.link import Link
from edge.service.messages.history import News
from edge.system.places import Places
from edge.system.settings.config import Config


class _Witness(Link):
    def __init__(self) -> None:
        self._feed = Feed()

    def adopt(self, rules: Rules) -> None:
        if own := rules.membership:
            os.write(1, f"rules {own.contact.name} {own.generation} {time.monotonic()}\n".encode())

    def reload(self) -> None:
        os.write(1, f"faces - 0 {time.monotonic()}\n".encode())

    def events(self, after: int | None, offset: float) -> News:
        return self._feed.events(after, offset)


async def _serve(states: list[str]) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(4 * len(states)))
    with ExitStack() as stack:
        clients = []
        for state in states:
            door = Context(Places.of(Path(state)), Config())
            door.link = _Witness()
            door.live.verify()
            stack.enter_context(serving(door.places.socket, partial(dispatch.answer, door)))
            clients.append(Client(door.places, "site", only_running=True))
        os.write(1, f"started - 0 {time.monotonic()}\n".encode())
        await asyncio.gather(*(keep_in_touch(client, lambda cause: None) for client in clients))


if __name__ == "__main__":
    asyncio.run(_serve(sys.argv[1:]))
