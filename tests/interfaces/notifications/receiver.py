"""An HTTP server on loopback, which plays a messaging service or a webhook's other end."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from tests.rig.board import PATIENCE, wait_until

KEY = "hunter2-hunter2"
"""In every address, and to be found nowhere else."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        status = server.status
        post = SimpleNamespace(
            path=self.path, headers=dict(self.headers), body=body, json=json.loads(body)
        )
        (server.taken if status == 200 else server.refused).append(post)
        server.may_answer.wait(PATIENCE)
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(self.path.encode())

    def log_message(self, *arguments):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status, self.taken, self.refused = 200, [], []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def address(self, scheme="json"):
        return f"{scheme}://127.0.0.1:{self.server_port}/{KEY}"

    def wait_for(self, count):
        wait_until(lambda: len(self.taken) >= count)
        return [post.json for post in self.taken]

    def lines_of(self, number):
        """Of that message, counted from 1."""
        return self.wait_for(number)[number - 1]["message"].splitlines()


@contextmanager
def receiving(tls=None):
    with Receiver() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()
