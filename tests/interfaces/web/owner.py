"""A running door with its page, and a plain HTTP client for it."""

import http.client
import json
import os
import re
import socket
import ssl
import subprocess
from collections.abc import Mapping
from functools import cache
from http.cookies import SimpleCookie
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self
from urllib.parse import urlencode

from werkzeug.datastructures import MultiDict
from werkzeug.test import encode_multipart

from edge.domain.accounts import Secret
from edge.interfaces.client.passwords import hashed
from edge.service.messages.people import Listing, ListPeople
from edge.store.owner_password import write_owner_password
from tests.rig.board import PATIENCE, Board, Event, wait_until
from tests.rig.porch import Porch

PASSWORD = "correct horse"
Fields = Mapping[str, Any] | tuple[()]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@cache
def password_hash(text: str = PASSWORD) -> Secret:
    return hashed(text, os.urandom(16))


def set_password(state: Path) -> None:
    """As the released door has it, which makes it the first owner's."""
    write_owner_password(state, password_hash())


class PagedPorch(Porch):
    def __init__(self, board: Board, web: str = "", parts: str = "", pulse: float = 0.3) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        table = f"[site]\ntime_zone = 'UTC'\n[web]\nlisten = '127.0.0.1:{self.port}'\n{web}\n"
        super().__init__(board, pulse, parts + table)
        set_password(board.state)

    def start(self, until: str = "ready") -> Event:
        event = super().start(until)
        wait_until(self._listens)
        return event

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def page_pid(self) -> int:
        pgrep = ["pgrep", "-P", str(self.daemon.process.pid), "-f", "edge.interfaces.remote"]
        return int(subprocess.check_output(pgrep))

    def listing(self, name: str) -> Listing:
        return self.owner.ask(ListPeople(name), list[Listing])[0]

    def changes(self) -> list[str | None]:
        return [entry.reason for entry in self.journal() if entry.event == "change"]


class Caller:
    def __init__(self, port: int, tls: ssl.SSLContext | None = None) -> None:
        self.port, self.tls = port, tls
        self.cookies = SimpleCookie()
        self.token = ""

    def connect(self) -> http.client.HTTPConnection:
        if self.tls:
            return http.client.HTTPSConnection(
                "127.0.0.1", self.port, context=self.tls, timeout=PATIENCE
            )
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def open(
        self, method: str, path: str, body: bytes | str | None = None, headers: Fields = ()
    ) -> http.client.HTTPResponse:
        cookies = "; ".join(f"{name}={morsel.value}" for name, morsel in self.cookies.items())
        connection = self.connect()
        connection.request(
            method, path, body, {"Cookie": cookies, "Connection": "close"} | dict(headers)
        )
        return connection.getresponse()

    def send(self, *request: Any, **options: Any) -> SimpleNamespace:
        with self.open(*request, **options) as response:
            content = response.read()
        for cookie in response.headers.get_all("Set-Cookie", ()):
            self.cookies.load(cookie)
        text = content.decode(errors="replace")
        if found := re.search(r'name="token" value="(.+?)"', text):
            self.token = found[1]
        is_json = response.headers.get_content_type() == "application/json"
        return SimpleNamespace(
            status=response.status,
            headers=response.headers,
            content=content,
            text=text,
            json=json.loads(text) if is_json else None,
        )

    def get(self, path: str, **query: object) -> SimpleNamespace:
        return self.send("GET", f"{path}?{urlencode(query)}")

    def post(
        self, path: str, form: Fields = (), headers: Fields = (), **query: object
    ) -> SimpleNamespace:
        """As the page's script does."""
        boundary, body = encode_multipart(MultiDict({"token": self.token} | dict(form)))
        kind = f'multipart/form-data; boundary="{boundary}"'
        headers = {"Content-Type": kind, "X-Requested-With": "fetch"} | dict(headers)
        return self.send("POST", f"{path}?{urlencode(query)}", body, headers)

    def try_password(self, password: str, **name: str) -> SimpleNamespace:
        self.get("/login")
        return self.post("/login", {"password": password} | name)

    def sign_in(self, password: str = PASSWORD, **name: str) -> Self:
        assert self.try_password(password, **name).status == 200
        assert self.get("/").status == 200
        return self
