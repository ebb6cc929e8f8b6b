import re
import socket
import ssl
import time
from contextlib import ExitStack

import pytest

from edge.interfaces.web import sessions
from edge.interfaces.web.app import build_app
from edge.interfaces.web.listener import THREADS
from edge.interfaces.web.site import Site
from edge.service.messages.accounts import ResetOwnerPassword
from edge.system.settings.config import Config
from edge.system.settings.web import WebSettings
from tests.interfaces.web.owner import PASSWORD, Caller, PagedPorch, password_hash
from tests.rig.board import PATIENCE


@pytest.fixture(scope="module")
def routes(porch):
    rules = build_app(Site(porch.board.places, Config(), WebSettings())).url_map.iter_rules()
    examples = {"<path:filename>": "page.js", "<any(csv, jsonl):form>": "csv"}
    return [
        (method, re.sub("<.*>", lambda found: examples[found[0]], rule.rule))
        for rule in rules
        if not rule.endpoint.startswith(("api.", "guest."))
        for method in rule.methods
    ]


def test_every_route_but_the_login_needs_the_owner(porch, routes):
    stranger, before = Caller(porch.port), porch.changes()
    stranger.get("/login")
    answered = set()
    for method, path in routes:
        reply = stranger.post(path) if method == "POST" else stranger.send(method, path)
        assert reply.headers["Cache-Control"] == "no-store"
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        if reply.status != 401 and reply.headers["Location"] != "/login":
            answered.add(path)
    assert answered == {"/login", "/page.css", "/healthz"}
    assert len(routes) > 60
    assert porch.changes() == before


def test_every_form_needs_its_token_and_its_origin(porch, owner, routes):
    before = porch.changes()
    for path in (path for method, path in routes if method == "POST"):
        for token in ("", "é", owner.token[:-1]):
            assert owner.post(path, {"token": token}).status == 403, path
        for origin in ("null", "https://elsewhere.example", "http://127.0.0.1:1"):
            assert owner.post(path, headers={"Origin": origin}).status == 403, path
    assert porch.changes() == before
    assert 1 not in porch.board.levels()


def test_only_the_doors_own_names_are_answered(owner):
    def status(host):
        return owner.send("GET", "/page.css", headers={"Host": host}).status

    short = socket.gethostname().partition(".")[0]
    for host in ("localhost:9", "[::1]:80", f"{short}.local", "DOOR.example.org.:8443"):
        assert status(host) == 200, host
    for host in ("", "elsewhere.example", "localhost.example", "x@localhost", "[", "192.0.2.1"):
        assert status(host) == 400, host


def test_a_body_is_refused_before_it_is_sent(porch, owner):
    def status(caller, path, headers):
        form = {"Content-Type": "multipart/form-data; boundary=x", "Connection": "keep-alive"}
        return caller.send("POST", path, headers=form | headers).status

    assert status(Caller(porch.port), "/bundle", {"Content-Length": 1 << 20}) == 401
    assert status(Caller(porch.port), "/login", {"Content-Length": 1 << 20}) == 413
    assert status(Caller(porch.port), "/login", {"Transfer-Encoding": "chunked"}) == 411
    assert status(owner, "/add", {"Content-Length": 1 << 30}) == 413
    assert status(owner, "/unlock", {"Content-Length": 1 << 20}) == 413


def test_a_guesser_pauses_only_themselves_and_floods_nothing(porch, owner):
    owner.post("/logout")
    guesser = Caller(porch.port)
    assert [guesser.try_password("wrong").status for _ in range(6)] == [403] * 5 + [429]
    assert guesser.try_password(PASSWORD).status == 429
    owner.sign_in()
    noted = [change for change in porch.changes() if "wrong" in change]
    assert noted == ["wrong passwords: 1, the last from this device", "wrong passwords: 4"]


def test_tls_sessions_and_slow_connections(board):
    porch = PagedPorch(board, "tls = true")
    porch.start("fault")
    trust = ssl.create_default_context(cafile=board.state / "page-certificate.pem")
    plain = Caller(porch.port).get("/login")
    assert plain.headers["Location"] == f"https://127.0.0.1:{porch.port}/"
    assert "Set-Cookie" not in plain.headers

    with ExitStack() as crowd:
        for opening in (b"", b"\x16\x03", b"GET / HT") * THREADS:
            idler = socket.create_connection(("127.0.0.1", porch.port), PATIENCE)
            crowd.enter_context(idler).sendall(opening)
        began = time.monotonic()
        owner = Caller(porch.port, trust)
        assert owner.get("/page.css").status == 200
        assert time.monotonic() - began < 10  # a silent connection is kept for 30 s
        owner.sign_in()
    for name, cookie in owner.cookies.items():
        assert name.startswith("__Host-")
        assert (cookie["secure"], cookie["httponly"], cookie["samesite"]) == (True, True, "Strict")

    other = Caller(porch.port, trust).sign_in()
    change = {"new": "battery staple", "again": "battery staple"}
    assert owner.post("/password", change | {"present": "wrong"}).status == 403
    assert owner.post("/password", change | {"present": PASSWORD}).status == 200
    assert (owner.get("/").status, other.get("/").status) == (200, 303)

    other.sign_in("battery staple")
    copied = {name: morsel.value for name, morsel in other.cookies.items()}
    other.post("/logout")
    other.cookies.load(copied)
    assert other.get("/").status == 303

    porch.owner.ask(ResetOwnerPassword(password_hash()))
    assert owner.get("/").status == 303


def test_a_session_ends_when_idle_and_when_old():
    open_ones = sessions.Sessions()
    idle, busy = (open_ones.begin("owner", password_hash(), 0).cookie for _ in range(2))
    assert open_ones.resume(idle, sessions.IDLE_SECONDS + 1) is None
    for now in range(0, sessions.LONGEST_SECONDS + 1, 600):
        assert open_ones.resume(busy, now)
    assert open_ones.resume(busy, now + 1) is None


def test_signing_in_again_and_again_signs_nobody_else_out():
    open_ones = sessions.Sessions()
    owners = open_ones.begin("owner", password_hash(), 0).cookie
    first, *_ = (open_ones.begin("viewer", password_hash(), now).cookie for now in range(1, 200))
    assert open_ones.resume(owners, 200)
    assert not open_ones.resume(first, 200)
