import json
import socket
import sys
import threading
import uuid

import pytest

from edge.control.notify import Notifier
from edge.control.output import BACKLOG, EventOutput, as_json, as_text
from edge.domain.events import Deny, Fault, Lock, Unlock
from tests.rig.board import wait_until


def test_a_json_line():
    assert json.loads(as_json(Unlock("face", "Zoë", 7.5, (1, 2, 3, 4)), 12.5, True)) == {
        "time": 12.5,
        "event": "unlock",
        "reason": "face",
        "person": "Zoë",
        "score": 7.5,
        "box": [1, 2, 3, 4],
        "by": None,
        "person_id": None,
        "relay": "on",
    }


def test_a_readable_line():
    line = as_text(Deny("no match", None, "Zoë 李", 0.25, None), 1e9, False)
    assert line.endswith(" deny   no match, nearest Zoë 李 (score 0.25) [relay off]")


@pytest.mark.parametrize("format_event", [as_json, as_text])
def test_control_characters_in_a_name_stay_text(format_event):
    assert format_event(Unlock("face", "a\nb\x1b[2J\x9b\u2028\udce9"), 1e9, True).isprintable()


def test_a_stalled_reader_costs_events_and_is_told_so():
    stalled, reading, lines = threading.Event(), threading.Event(), []

    def write(line):
        stalled.set()
        reading.wait()
        lines.append(json.loads(line))

    output = EventOutput(write, as_json)
    for _ in range(2 * BACKLOG):
        output.emit(Lock("pulse ended"))
        wait_until(stalled.is_set)  # a writer that woke later would free a place, and split the gap
    reading.set()
    wait_until(lambda: len(lines) >= BACKLOG)
    output.emit(Fault("the last"))
    output.close()
    *kept, gap, last = lines
    assert gap["cause"].startswith(f"{2 * BACKLOG - len(kept)} events were lost")
    assert last["cause"] == "the last"


@pytest.mark.skipif(sys.platform != "linux", reason="abstract sockets are Linux's")
class TestNotifier:
    @pytest.fixture
    def systemd(self):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
            name = uuid.uuid4().hex
            listener.bind("\0" + name)
            listener.setblocking(False)
            yield listener, Notifier("@" + name)

    def test_the_watchdog_is_fed_after_ready_and_sparingly(self, systemd):
        listener, notifier = systemd
        notifier.feed_watchdog(0)
        notifier.ready(1)
        for now in (1, 1.1, 1.5):
            notifier.feed_watchdog(now)
        assert [listener.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        with pytest.raises(BlockingIOError):
            listener.recv(99)

    def test_a_full_socket_blocks_nothing(self, systemd):
        listener, notifier = systemd
        notifier.ready(0)
        for now in range(2000):
            notifier.feed_watchdog(now)
        assert listener.recv(99) == b"READY=1"
