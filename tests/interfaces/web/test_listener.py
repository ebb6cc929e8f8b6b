"""The web server alone, on loopback, under a small application."""

import asyncio
import http.client
import socket
import ssl
import threading
import tracemalloc
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import pytest
from flask import Flask, Response, request

from edge.interfaces.web import listener, wsgi
from edge.interfaces.web.listener import ARRIVED_AT, MOST_STRANGERS, VOUCH, Listener
from edge.interfaces.web.tls import keep_certificate, tls_context
from edge.system.settings.web import WebSettings
from tests.rig.board import PATIENCE

BLOCK = bytes(1 << 16)


@pytest.fixture
def server():
    app = Flask(__name__)
    server = SimpleNamespace(
        listener=Listener(app, None), stopped=threading.Event(), go_on=threading.Event()
    )

    @app.route("/", methods=["GET", "POST"])
    def count():
        size = sum(map(len, iter(lambda: request.stream.read(1 << 16), b"")))
        return f"{size} {request.scheme} {request.environ[ARRIVED_AT]}"

    @app.get("/endless")
    def endless():
        request.environ[VOUCH]()
        response = Response(iter(lambda: BLOCK, None))
        response.call_on_close(server.stopped.set)
        return response

    @app.get("/events")
    def events():
        def stream():
            yield "first\n"
            server.go_on.wait(PATIENCE)
            yield "second\n"

        return Response(stream())

    async def serve():
        server.loop, server.task = asyncio.get_running_loop(), asyncio.current_task()
        started.set()
        with suppress(asyncio.CancelledError):
            await server.listener.serve(listening)

    with socket.create_server(("127.0.0.1", 0)) as listening:
        server.address, started = listening.getsockname(), threading.Event()
        thread = threading.Thread(target=asyncio.run, args=[serve()])
        thread.start()
        started.wait(PATIENCE)
        yield server
        server.listener.threads.shutdown()
        server.loop.call_soon_threadsafe(server.task.cancel)
        thread.join()


def connect(server):
    return closing(http.client.HTTPConnection(*server.address, timeout=PATIENCE))


def ask(connection, *request, **options):
    connection.request(*request, **options)
    return connection.getresponse()


def test_large_bodies_are_never_held_whole(server):
    tracemalloc.start()
    try:
        with connect(server) as client:
            size = {"Content-Length": 500 * len(BLOCK)}
            reply = ask(client, "POST", "/", [BLOCK] * 500, size)
            assert reply.read().split()[0] == b"32768000"
            reply = ask(client, "GET", "/endless")
            assert all(reply.read(len(BLOCK)) == BLOCK for _ in range(500))
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()
    assert server.stopped.wait(PATIENCE)


def test_a_download_that_nobody_reads_is_stopped(server, monkeypatch):
    monkeypatch.setattr(wsgi, "SILENT_SECONDS", 0.2)
    with connect(server) as client, ask(client, "GET", "/endless"):
        assert server.stopped.wait(PATIENCE)


def test_an_upload_has_a_deadline(server, monkeypatch):
    monkeypatch.setattr(listener._LIMITS, "body_timeout", 0.2)
    with connect(server) as client, pytest.raises(ConnectionError):
        ask(client, "POST", "/", b"half", {"Content-Length": 8})


def test_each_event_is_sent_at_once_and_holds_up_nobody(server):
    with connect(server) as client, connect(server) as other:
        events = ask(client, "GET", "/events")
        assert events.readline() == b"first\n"
        assert ask(other, "GET", "/").status == 200
        server.go_on.set()
        assert events.read() == b"second\n"


def test_strangers_lose_their_oldest_connection_and_the_owner_none(server):
    half_sent = b"POST / HTTP/1.1\r\nHost: door\r\nContent-Length: 9\r\n\r\nhalf"
    with connect(server) as owner, ExitStack() as stack:
        download = ask(owner, "GET", "/endless")
        crowd = []
        for opening in (b"", b"GET / HT", half_sent) * MOST_STRANGERS:
            crowd.append(stack.enter_context(socket.create_connection(server.address, PATIENCE)))
            crowd[-1].sendall(opening)
        assert crowd[0].recv(1) == b""
        with connect(server) as newcomer:
            assert ask(newcomer, "GET", "/").status == 200
        assert all(download.read(len(BLOCK)) == BLOCK for _ in range(200))


def test_a_new_certificate_is_used_from_the_next_connection(server, board):
    settings, path = WebSettings(tls=True), board.state / "page-certificate.pem"
    board.state.mkdir(exist_ok=True)
    for _ in range(2):
        path.unlink(missing_ok=True)
        keep_certificate(board.places, settings, clock_known=False)
        server.listener.tls = tls_context(board.places, settings)
        trust = ssl.create_default_context(cafile=path)
        client = http.client.HTTPSConnection(*server.address, context=trust, timeout=PATIENCE)
        with closing(client):
            assert ask(client, "GET", "/").read() == b"0 https 127.0.0.1"


@pytest.mark.parametrize("host", ["door:", "door:x", "two, doors"])
def test_a_malformed_host_is_refused_quietly(server, caplog, host):
    with connect(server) as client:
        assert ask(client, "GET", "/", headers={"Host": host}).status == 400
    assert not caplog.records
