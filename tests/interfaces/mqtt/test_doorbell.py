"""Which rings count."""

import json
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from edge.interfaces.mqtt.doorbell import Doorbell
from edge.service.messages.door import Ring
from edge.service.messages.history import Note
from edge.system.settings.mqtt import DoorbellSettings


@dataclass
class Door:
    asked: list = field(default_factory=list)
    issued: float | None = None

    def ask(self, request):
        self.asked.append(request)


class Bell:
    def __init__(self, **settings):
        self.now, self._door = 0, Door()
        self._bell = Doorbell(DoorbellSettings(**settings), "bell", self._door, lambda: self.now)

    def hear(self, payload, *, pause=100, retained=False, current=True):
        self.now += pause
        self._door.asked.clear()
        self._bell.hear(payload.encode(), retained=retained, is_current=lambda: current)
        return self._door.asked


def test_only_a_live_ring_counts_and_a_burst_is_one():
    bell = Bell()
    assert bell.hear("RING", retained=True) == [Note("ring ignored: retained")]
    assert bell.hear("RING", current=False) == [Note("ring ignored: late")]
    assert bell.hear("RING") == [Ring()]
    assert not any(bell.hear("RING", pause=0.1) for _ in range(100))
    assert bell.hear("RING", pause=1.1) == [Ring()]


def test_a_ring_with_a_time_cannot_be_sent_again():
    bell = Bell(key="action", payload="single", time_key="last_seen")

    def ring(stamp):
        return bell.hear(json.dumps({"action": "single", "last_seen": stamp}))

    now = time.time()
    assert ring(now - 60) == [Note("ring ignored: its time is not the door's")]
    assert ring(round(1000 * now)) == [Ring()]
    assert ring(round(1000 * now)) == [Note("ring ignored: replayed")]
    assert ring(datetime.fromtimestamp(now + 1, UTC).isoformat()) == [Ring()]
    assert "time_key" in ring(None)[0].what


def test_a_wrong_payload_or_key_is_named_once():
    bell = Bell()
    assert bell.hear("ON") == [Note("ring ignored: it says 'ON', and not `mqtt.doorbell.payload`")]
    assert bell.hear("OFF") == []
    assert "`mqtt.doorbell.key`" in Bell(key="action").hear("single")[0].what
