"""cheroot, made to bear idle and slow connections.

As it comes, it does each TLS handshake on the thread that accepts, gives a thread to whoever
trickles a request, and reads the whole body of a refused request into memory.
"""

import socket
import ssl
import threading
from collections import Counter
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

from cheroot import server, wsgi
from cheroot.makefile import StreamReader, StreamWriter

ARRIVED_AT = "facelatch.arrived_at"
"""In the WSGI environment: the address of ours that the client connected to."""
VOUCH = "facelatch.vouch"
"""In the WSGI environment: call it to say that this connection is the owner's."""

THREADS = 20
_MOST_STRANGERS = 10
_SILENT_SECONDS = 30
_LONGEST_HEADERS = 32 << 10
_TLS_HANDSHAKE = b"\x16"


class _Connection(server.HTTPConnection):
    server: "Listener"
    is_owners = False

    def communicate(self) -> bool:
        try:
            if not self.ssl_env:
                self._greet()
            return bool(super().communicate())  # type: ignore[no-untyped-call]
        except OSError:  # such as a browser that does not trust the certificate yet
            return False
        finally:
            self.server.release(self)

    def _greet(self) -> None:
        self.ssl_env = {ARRIVED_AT: self.socket.getsockname()[0], VOUCH: self._vouch}
        # Plain HTTP is let through, for the application to redirect.
        if self.server.tls and self.socket.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE:
            self.socket = self.server.tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
            self.rfile, self.wfile = StreamReader(self.socket), StreamWriter(self.socket)
            self.socket.do_handshake()
            self.ssl_env["wsgi.url_scheme"] = "https"

    def _vouch(self) -> None:
        self.is_owners = True
        self.server.release(self)

    def cut(self) -> None:
        with suppress(OSError):  # beneath TLS, whose state belongs to another thread
            socket.socket.shutdown(self.socket, socket.SHUT_RDWR)


class _Gateway(wsgi.Gateway_10):
    def start_response(self, status: str, headers: Any, exc_info: Any = None) -> Any:
        if self.req.chunked_read or self.req.rfile.remaining:
            self.req.close_connection = True
        return super().start_response(status, headers, exc_info)


class Listener(wsgi.Server):
    ConnectionClass = _Connection
    max_request_header_size = _LONGEST_HEADERS

    def __init__(
        self, endpoint: tuple[str, int], app: WSGIApplication, tls: ssl.SSLContext | None
    ) -> None:
        super().__init__(
            endpoint, app, THREADS, "facelatch", request_queue_size=64, timeout=_SILENT_SECONDS
        )
        self.gateway = _Gateway
        self.tls = tls
        self._strangers: list[_Connection] = []
        self._strangers_lock = threading.Lock()

    def process_conn(self, conn: Any) -> None:
        """Strangers get half the threads. Past that, the greediest loses its oldest connection."""
        with self._strangers_lock:
            if not conn.is_owners:
                self._strangers.append(conn)
            if len(self._strangers) > _MOST_STRANGERS:
                held = Counter(each.remote_addr for each in self._strangers)
                loser = max(self._strangers, key=lambda each: held[each.remote_addr])
                self._strangers.remove(loser)
                loser.cut()
        super().process_conn(conn)

    def release(self, connection: _Connection) -> None:
        with self._strangers_lock, suppress(ValueError):
            self._strangers.remove(connection)
