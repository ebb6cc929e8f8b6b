"""Accepts connections for Tornado's HTTP server. An idle one holds no thread."""

import asyncio
import logging
import socket
import ssl
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

from tornado.http1connection import HTTP1ConnectionParameters, HTTP1ServerConnection
from tornado.httputil import HTTPServerConnectionDelegate
from tornado.iostream import IOStream, SSLIOStream
from tornado.netutil import add_accept_handler

from edge.interfaces.web.wsgi import SILENT_SECONDS, WSGIRequest

ARRIVED_AT = "facelatch.arrived_at"
"""In the WSGI environment: the address of ours that the client connected to."""
VOUCH = "facelatch.vouch"
"""In the WSGI environment: call it to say that this connection is the owner's."""

THREADS = 48
"""Started as they are needed. An event stream holds one for as long as it lasts."""
MOST_STRANGERS = THREADS // 2
_TLS_HANDSHAKE = b"\x16"
_LIMITS = HTTP1ConnectionParameters(
    max_header_size=32 << 10,
    header_timeout=SILENT_SECONDS,
    max_body_size=sys.maxsize,  # the application has a limit for each route
    body_timeout=3600,
)

logging.getLogger("tornado.general").setLevel(logging.ERROR)  # or each failed handshake is logged


class Listener:
    def __init__(self, app: WSGIApplication, tls: ssl.SSLContext | None) -> None:
        self.tls = tls
        self.app, self.threads = app, ThreadPoolExecutor(THREADS)
        self.strangers: dict[_Connection, str] = {}

    async def serve(self, listening: socket.socket) -> None:
        listening.setblocking(False)
        add_accept_handler(listening, self._accept)
        await asyncio.Future()

    def _accept(self, client: socket.socket, address: Any) -> None:
        """With too many strangers, the address that has the most loses its oldest connection."""
        self.strangers[_Connection(self, client, address[0])] = address[0]
        if len(self.strangers) > MOST_STRANGERS:
            held = Counter(self.strangers.values())
            max(self.strangers, key=lambda each: held[self.strangers[each]]).cut()


class _Connection(HTTPServerConnectionDelegate):
    def __init__(self, listener: Listener, client: socket.socket, peer: str) -> None:
        self._listener, self._socket, self._loop = listener, client, asyncio.get_running_loop()
        self._environ = {
            "REMOTE_ADDR": peer,
            ARRIVED_AT: client.getsockname()[0],
            VOUCH: lambda: self._loop.call_soon_threadsafe(listener.strangers.pop, self, None),
        }
        client.setblocking(False)
        self._loop.add_reader(client, self._start)

    def _start(self) -> None:
        """At the first byte. Plain HTTP is let through, for the application to redirect."""
        self._loop.remove_reader(self._socket)
        try:
            if self._listener.tls and self._socket.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE:
                self._socket = self._listener.tls.wrap_socket(
                    self._socket, server_side=True, do_handshake_on_connect=False
                )
                self._environ["wsgi.url_scheme"] = "https"
                self._stream: IOStream = SSLIOStream(self._socket)
            else:
                self._stream = IOStream(self._socket)
        except OSError:
            self._socket.close()
            self.on_close(None)
        else:
            HTTP1ServerConnection(self._stream, _LIMITS).start_serving(self)

    def start_request(self, server_conn: object, request_conn: Any) -> WSGIRequest:
        self._stream.set_nodelay(True)  # Tornado switches it off after each reply
        return WSGIRequest(self._listener.app, self._listener.threads, request_conn, self._environ)

    def on_close(self, server_conn: object) -> None:
        self._listener.strangers.pop(self, None)

    def cut(self) -> None:
        self.on_close(None)
        with suppress(OSError):  # Tornado sees the end of the stream, and closes it
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
