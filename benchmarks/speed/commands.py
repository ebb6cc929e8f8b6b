"""The running door's memory, and how long its commands take, as whole processes."""

import inspect
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from benchmarks.speed import scenes
from benchmarks.speed.latency import with_timetabled_camera
from benchmarks.speed.setting import Row, Setting
from edge.recognition.bundle.contents import save_bundle
from tests.rig.board import Board, wait_until

_REPEATS = 9
_PEOPLE = 100
_STREAM_SECONDS = 10


def rows(setting: Setting) -> Iterator[Row]:
    folder = setting.scratch / "commands"
    folder.mkdir()
    board, bundle = with_timetabled_camera(Board(folder)), folder / "hundred.bundle"
    save_bundle(scenes.crowd(setting, _PEOPLE), bundle)
    clip = scenes.visits(setting)["a"][1]
    # One frame for ever, at the size that the Pi camera is run at.
    np.save(folder / "frames.npy", [cv2.resize(scenes.decoded(clip)[0], (1024, 768))])
    np.save(folder / "order.npy", [0])
    try:
        for measure, arguments in (
            ("installing a bundle first", [bundle]),
            ("as a service does", []),
        ):
            start = statistics.median(_start(board, "--camera", clip, *arguments) for _ in range(5))
            yield Row(f"Start to ready, {measure}", f"{start:.2f} s", "1.5 s", start <= 1.5)
        with _broker() as port:
            yield from _running(board, port)
        for size in (("640", "480"), ("1920", "1080")):
            yield _streamed(board, size)
    finally:
        board.switch_off()
    photos = sorted((setting.data / "caltech").glob("*/*"))
    yield Row("`identify`, one photo", f"{_time('identify', bundle, photos[0], repeats=3):.2f} s")
    whole = _time("identify", bundle, setting.data / "caltech", repeats=1)
    yield Row(f"`identify`, {len(photos)} photos", f"{whole:.1f} s")


def _running(board: Board, broker: int) -> Iterator[Row]:
    page = _free_port()
    tables = f"[web]\nlisten = '127.0.0.1:{page}'\n[mqtt]\nhost = '127.0.0.1'\nport = {broker}\n"
    board.wire(parts=tables)
    daemon = board.start()
    daemon.expect("unlock")
    wait_until(lambda: _listens(page))
    urllib.request.urlopen(f"http://127.0.0.1:{page}/").close()
    time.sleep(5)
    children = subprocess.check_output(["pgrep", "-P", str(daemon.process.pid)]).split()
    size = _megabytes([daemon.process.pid, *map(int, children)])
    yield Row(
        f"Memory, {_PEOPLE} people, page and MQTT on", f"{size:.0f} MB", "250 MB", size <= 250
    )
    for command in (
        ["--help"],
        ["status", "--state", board.state],
        ["log", "--state", board.state],
    ):
        seconds = _time(*command)
        yield Row(f"`{command[0]}`", f"{seconds:.2f} s", "0.2 s", seconds <= 0.2)
    board.switch_off()


def _streamed(board: Board, size: tuple[str, str]) -> Row:
    """An empty scene from the tests' GStreamer server, as JPEG at 15 frames a second."""
    script = Path(inspect.getfile(Board)).with_name("rtsp_server.py")
    command = ["/usr/bin/python3", "-I", str(script), "door", "door", *size]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(iter(server.stdout or ())).strip()
            board.configure(f"camera.source = 'rtsp://door:door@127.0.0.1:{port}/door'")
            daemon = board.start("--mock-gpio")
            daemon.expect("ready")
            processes = daemon.process.pid, daemon.child()
            time.sleep(2)
            before = sum(map(_cpu_seconds, processes))
            time.sleep(_STREAM_SECONDS)
            share = (sum(map(_cpu_seconds, processes)) - before) / _STREAM_SECONDS
        finally:
            board.switch_off()
            server.kill()
    return Row(f"The idle daemon on RTSP, {'×'.join(size)}", f"{share:.1%} of a core")


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _start(board: Board, *arguments: object) -> float:
    began = time.monotonic()
    daemon = board.start("--mock-gpio", *arguments)
    daemon.expect("ready")
    took = time.monotonic() - began
    daemon.process.terminate()
    daemon.finish()
    return took


def _time(*arguments: object, repeats: int = _REPEATS) -> float:
    times = []
    for _ in range(repeats):
        began = time.monotonic()
        command = [sys.executable, "-m", "edge", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.monotonic() - began)
    return statistics.median(times)


def _megabytes(processes: list[int]) -> float:
    """Their PSS as on a door: no part of a library is put down to this process, or to any other."""
    own, shared = 0, Counter[tuple[str, str]]()
    for pid in processes:
        for words in map(str.split, Path(f"/proc/{pid}/smaps").read_text().splitlines()):
            if not words[0].endswith(":"):
                segment, resident = (words[-1], words[2]), 0
            elif words[0] == "Rss:":
                resident = int(words[1])
            elif words[0] == "Anonymous:":
                own += int(words[1])
                shared[segment] = max(shared[segment], resident - int(words[1]))
    return (own + shared.total()) * 1024 / 1e6


@contextmanager
def _broker() -> Iterator[int]:
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None:
        sys.exit("The memory figure needs Mosquitto.")
    port = _free_port()
    with subprocess.Popen([program, "-p", str(port)], stderr=subprocess.DEVNULL) as broker:
        try:
            wait_until(lambda: _listens(port))
            yield port
        finally:
            broker.kill()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
