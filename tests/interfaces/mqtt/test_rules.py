"""What is said and what is obeyed, with no broker."""

import json
import time

import pytest
from msgspec.structs import replace

from edge.domain import events
from edge.domain.rules import Mode
from edge.interfaces.mqtt.commands import Commands
from edge.interfaces.mqtt.discovery import announcements
from edge.interfaces.mqtt.echo import Echo
from edge.interfaces.mqtt.follower import FRESH_SECONDS, MOST_WAITING, Follower
from edge.interfaces.mqtt.identity import default_id
from edge.interfaces.mqtt.payloads import notices_of, states_of
from edge.interfaces.mqtt.topics import Topics
from edge.service.messages.door import GetStatus, SetMode, Status, UnlockOnce
from edge.service.messages.history import Happening, Note
from edge.system.errors import FacelatchError
from edge.system.settings.config import Config, ConfigError, DoorContact, read_config
from edge.system.settings.mqtt import MqttSettings

CALM = Status(
    running=True,
    watching=True,
    mode=Mode.NORMAL,
    may_hold=True,
    alarms={},
    people=1,
    time=0,
    time_zone=None,
    clock=None,
)


class Door:
    def __init__(self, mode=Mode.NORMAL):
        self.mode, self.asked, self.now = mode, [], 0
        self._commands = Commands(self, lambda: self.now)

    def ask(self, request, kind=None):
        if request != GetStatus():
            self.asked.append(request)
        return replace(CALM, mode=self.mode)

    def tell(self, entity, payload, current=True):
        self._commands.obey(entity, payload, retained=False, is_current=lambda: current)


def test_a_burst_is_one_unlock_and_one_note():
    door = Door()
    for _ in range(1000):
        door.now += 0.01
        door.tell("lock", b"UNLOCK")
    door.now += 1.1
    door.tell("lock", b"UNLOCK")
    assert door.asked == [UnlockOnce(), Note("command ignored: repeated"), UnlockOnce()]


def test_a_late_command_may_lock_but_not_release():
    door = Door(Mode.HOLD_OPEN)
    for command in (("lock", b"UNLOCK"), ("mode", b"hold-open"), ("lock", b"LOCK")):
        door.tell(*command, current=False)
    assert door.asked == [
        Note("command ignored: late"),
        SetMode(Mode.NORMAL, may_end_lockdown=False),
    ]


def test_a_lockdown_is_sent_to_a_door_that_does_not_answer():
    class Stalled(Door):
        def ask(self, request, kind=None):
            super().ask(request, kind)
            raise FacelatchError("the door did not answer")

    door = Stalled()
    for payload in (b"hold-open", b"lockdown"):
        with pytest.raises(FacelatchError):
            door.tell("mode", payload)
    assert door.asked == [SetMode(Mode.LOCKDOWN, may_end_lockdown=False)]


def test_locking_a_locked_door_leaves_its_schedule_alone():
    door = Door()
    door.tell("lock", b"LOCK")
    assert door.asked == []


def test_a_line_that_has_stalled_must_settle():
    echo = Echo(0)

    def round_trip(sent, back):
        assert echo.hear(echo.next_token(sent, hurry=True), back)
        return echo.is_current(back)

    assert [round_trip(t, t + 0.01) for t in (0, 0.5, 1)] == [False, False, True]
    assert (echo.is_current(2.9), echo.is_current(3.1)) == (True, False)
    assert not round_trip(1.5, 6)
    assert [round_trip(t, t + 0.01) for t in (6, 6.5, 7)] == [False, False, True]


def test_waiting_events_are_bounded_and_expire():
    follower = Follower()
    follower.add([Happening(0, events.Doorbell(), time.monotonic())] * 10_000)
    assert len(follower.take_fresh()) == MOST_WAITING
    follower.add([Happening(0, events.Doorbell(), time.monotonic() - FRESH_SECONDS - 1)])
    assert (follower.take_fresh(), follower.has_news) == ([], False)


def test_a_stranger_is_likened_to_nobody():
    stranger = events.Deny("no match", nearest="Ann", score=2.5, box=(1, 2, 3, 4))
    notices = notices_of(Happening(0, stranger, 0))
    assert json.loads(notices["stranger"]).keys() == {"event_type", "time"}
    assert notices_of(Happening(0, events.Deny("revoked", "Ann"), 0)).keys() == {"refused"}
    assert json.loads(notices["refused"]) == {
        "event_type": "deny",
        "person": None,
        "reason": "no match",
        "by": None,
        "time": "1970-01-01T00:00:00+00:00",
    }


def test_health_names_alarms_without_their_causes():
    assert states_of(replace(CALM, alarms={"mqtt": "just ended"}))["health"] == "OFF"
    states = states_of(replace(CALM, alarms={"erasure": "Ann is still there"}))
    assert (states["health"], states["alarm_erasure"]) == ("ON", "ON")
    assert "Ann" not in str(states)


def test_parts_that_are_not_wired_are_removed():
    topics, settings = Topics("front"), MqttSettings("broker", allow_commands=True)
    bare = announcements(Config(), settings, topics)
    wired = announcements(Config(door_contact=DoorContact(6)), settings, topics)
    changed = {topic.split("/")[3]: bare[topic] for topic in wired if wired[topic] != bare[topic]}
    assert changed == {"contact": b"", "alarm_forced_open": b"", "alarm_held_open": b""}
    assert json.loads(bare[topics.discovery("select", "mode")])["options"] == ["normal", "lockdown"]


def test_the_default_id_follows_the_board_and_not_the_card(tmp_path):
    serial = tmp_path / "sys/firmware/devicetree/base/serial-number"
    serial.parent.mkdir(parents=True)
    (tmp_path / "etc").mkdir()

    def id_of(board, card, state="state"):
        serial.write_text(f"{board}\0")
        (tmp_path / "etc/machine-id").write_text(card)
        (tmp_path / state).mkdir(exist_ok=True)
        return default_id(tmp_path / state, tmp_path)

    assert id_of("1a", "first") == id_of("1a", "reinstalled")
    assert id_of("1a", "first") not in (id_of("2b", "first"), id_of("1a", "first", "other"))
    assert id_of("0000", "first") != id_of("0000", "second")
    drawn = id_of("", "")
    assert drawn == id_of("", "")
    (tmp_path / "state/mqtt-id").unlink()
    assert drawn != id_of("", "")


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ('host = "mqtt://door:hunter2@broker"', "host"),
        ('host = "broker:1883"', "host"),
        ('host = "::1"\nid = "a/#"', "id"),
        ('host = "broker"\npassword = "hunter2"', "username"),
        ('host = "broker"\nca_file = "ca.pem"', "tls"),
    ],
)
def test_wrong_settings_are_named_and_not_quoted(tmp_path, table, key):
    (file := tmp_path / "door.toml").write_text(f"[mqtt]\n{table}")
    with pytest.raises(ConfigError, match=f"`{key}") as refusal:
        read_config(file)
    assert "hunter" not in str(refusal.value).removeprefix(str(file))


def test_the_password_is_in_no_repr():
    assert "hunter" not in repr(Config(mqtt=MqttSettings("b", username="u", password="hunter2")))
