import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from calibration.demo.film import porch, write_film
from tests.rig.board import Board


@pytest.fixture
def board(tmp_path):
    board = Board(tmp_path)
    yield board
    board.switch_off()


@pytest.fixture(scope="session")
def empty_scene(tmp_path_factory):
    clip = tmp_path_factory.mktemp("scene") / "empty.avi"
    write_film(clip, [(porch(None), 0.2)])
    return clip


@pytest.fixture
def silent_server():
    """The port of a server that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture
def refusing_server():
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        yield server.getsockname()[1]


@pytest.fixture
def rtsp_server():
    with serving_rtsp() as server:
        yield server


@contextmanager
def serving_rtsp(*clip):
    reason = (
        "needs Debian's python3-gi, gir1.2-gst-rtsp-server-1.0, gstreamer1.0-plugins-base and "
        "gstreamer1.0-plugins-good"
    )
    python = shutil.which("/usr/bin/python3") or pytest.skip(reason)
    command = [python, "-I", Path(__file__).with_name("rtsp_server.py"), "door", "hunter@2"]
    with subprocess.Popen([*command, *clip], stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip() or pytest.skip(reason)
            address = f"rtsp://door:hunter%402@127.0.0.1:{port}/door"
            yield SimpleNamespace(address=address, process=server)
        finally:
            server.kill()
