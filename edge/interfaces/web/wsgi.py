"""Runs one request through a WSGI application, in a thread, streaming both bodies.

Tornado's own `WSGIContainer` would hold each body whole in memory.
"""

import asyncio
import logging
import socket
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing, suppress
from typing import Any
from wsgiref.types import WSGIApplication

from tornado import httputil
from tornado.http1connection import HTTP1Connection
from tornado.wsgi import WSGIContainer
from werkzeug.wsgi import ClosingIterator

log = logging.getLogger(__name__)

SILENT_SECONDS = 30


class WSGIRequest(httputil.HTTPMessageDelegate):
    def __init__(
        self,
        app: WSGIApplication,
        threads: Executor,
        connection: HTTP1Connection,
        environ: dict[str, Any],
    ) -> None:
        self._app, self._threads = app, threads
        self._connection, self._environ = connection, environ
        self._loop = asyncio.get_running_loop()
        self._feed: socket.socket | None = None

    def headers_received(self, start_line: Any, headers: httputil.HTTPHeaders) -> None:
        # A copy, because `environ` removes the Content-Length that Tornado has yet to read.
        request = httputil.HTTPServerRequest(start_line=start_line, headers=headers.copy())
        try:
            environ = WSGIContainer(self._app, self._threads).environ(request) | self._environ
        except ValueError as error:
            raise httputil.HTTPInputError("the port is not a number") from error
        # The body passes through a socket pair, which fills up unless the application reads.
        self._feed, body = socket.socketpair()
        self._feed.setblocking(False)
        body.settimeout(SILENT_SECONDS)
        self._threads.submit(self._respond, environ, body)

    async def data_received(self, chunk: bytes) -> None:
        with suppress(OSError):  # the application has answered without reading it
            if self._feed:
                await self._loop.sock_sendall(self._feed, chunk)

    def finish(self) -> None:
        if self._feed:
            self._feed.close()
            self._feed = None

    on_connection_close = finish

    def _respond(self, environ: dict[str, Any], body: socket.socket) -> None:
        with body, body.makefile("rb") as environ["wsgi.input"]:
            try:
                with closing(ClosingIterator(self._app(environ, self._start_response))) as chunks:
                    for chunk in chunks:
                        self._in_loop(self._connection.write, chunk)
                self._in_loop(self._connection.finish)
            except Exception as error:  # noqa: BLE001 - the missing end mark tells the client
                self._loop.call_soon_threadsafe(self._connection.close)
                if not isinstance(error, OSError):  # else the client has left or stalled
                    log.warning("the reply to %r was cut short: %r", environ["PATH_INFO"], error)

    def _start_response(self, status: str, fields: list[tuple[str, str]], _: Any = None) -> Any:
        self._in_loop(self._write_headers, status, fields)

    def _write_headers(self, status: str, fields: list[tuple[str, str]]) -> Any:
        headers = httputil.HTTPHeaders()
        for name, value in fields:
            headers.add(name, value)
        if self._feed:  # Tornado will hang up rather than read the rest of the body
            headers["Connection"] = "close"
        start_line = httputil.parse_response_start_line(f"HTTP/1.1 {status}")
        return self._connection.write_headers(start_line, headers)

    def _in_loop(self, function: Callable[..., Any], *arguments: object) -> None:
        """Waits until the client has taken what was written, and raises OSError if it does not."""

        async def call() -> None:
            if written := function(*arguments):
                await asyncio.wait_for(written, SILENT_SECONDS)

        asyncio.run_coroutine_threadsafe(call(), self._loop).result()
