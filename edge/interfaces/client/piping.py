"""Streaming to or from the door, so that no plain copy touches the client's disk."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, Any

from edge.interfaces.client.connection import Client
from edge.service.messages.base import Request


@contextmanager
def piped(
    door: Client, request: Request, kind: Any, *, outgoing: bool
) -> Iterator[tuple[IO[bytes], Future[Any]]]:
    reading, writing = os.pipe()
    ends: list[IO[bytes]] = [os.fdopen(reading, "rb"), os.fdopen(writing, "wb")]
    theirs, ours = ends if outgoing else ends[::-1]

    def ask() -> Any:
        with theirs:
            return door.ask(request, kind, theirs)

    with ThreadPoolExecutor(1) as thread, ours:
        yield ours, thread.submit(ask)
