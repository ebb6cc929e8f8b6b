"""A TCP line to the test's broker that can hang, and then deliver all that it was given."""

import socket
import threading
from contextlib import suppress


class Line:
    def __init__(self, broker_port):
        self._broker_port = broker_port
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        self.flowing = threading.Event()
        self.flowing.set()
        self.hangs_at = None
        """It hangs just before it would pass these bytes on."""
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.flowing.set()
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._server.accept()[0]
                far = socket.create_connection(("127.0.0.1", self._broker_port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink):
        with source:
            with suppress(OSError):
                while data := source.recv(1 << 16):
                    if self.hangs_at and self.hangs_at in data:
                        self.hangs_at = None
                        self.flowing.clear()
                    self.flowing.wait()
                    sink.sendall(data)
            self.flowing.wait()
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)
