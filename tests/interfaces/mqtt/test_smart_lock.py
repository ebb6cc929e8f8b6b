"""A door with no pins and no GPIO library, a real broker and a fake lock."""

import subprocess
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from calibration.demo.film import porch
from edge.control.daemon import _Setup
from edge.domain.door.bolt_driver import MISSED, OPENED_LATE, START_SECONDS
from edge.domain.rules import Mode
from edge.hardware.host import Host
from edge.interfaces.client.connection import Client
from edge.interfaces.doctor.door_state import DoorState
from edge.interfaces.doctor.smart_lock import check_smart_lock
from edge.interfaces.setup import smart_lock as setup
from edge.interfaces.setup.draft import Draft
from edge.interfaces.setup.job import Job
from edge.service.messages.door import GetStatus, SetMode, Status, UnlockOnce
from edge.store.rules import RulesStore
from edge.system.settings.config import ConfigError
from tests.ffmpeg import ffmpeg
from tests.interfaces.mqtt.broker import frozen
from tests.interfaces.mqtt.line import Line
from tests.interfaces.mqtt.locks import Plain, Zigbee, ZWave
from tests.interfaces.mqtt.test_mosquitto import AVAILABILITY, LOCK, insist
from tests.program import facelatch
from tests.rig.board import has_ended, hollow_bundle, wait_until
from tests.rig.fixtures import serving_rtsp

PULSE = 1


def settings(port, lock, more="", mqtt=""):
    return (
        f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\nid = "front"\n{mqtt}\n'
        f"[smart_lock]\n{lock}pulse_seconds = {PULSE}\nanswer_seconds = 2\n{more}"
    )


class Door:
    def __init__(self, board, port, lock, more="", mqtt="allow_commands = true"):
        self.board, self.lock = board, lock
        self.owner = Client(board.places, only_running=True)
        board.configure(settings(port, lock.settings, more, mqtt))
        (board.folder / "lgpio.py").write_text("raise ImportError")
        board.environment["PYTHONPATH"] = f"{board.folder}:{board.environment['PYTHONPATH']}"

    def start(self):
        """As the service, which runs without a bundle."""
        self.board.environment["NOTIFY_SOCKET"] = str(self.board.folder / "systemd")
        self.daemon = self.board.start()
        self.daemon.expect("bolt", state="locked")
        return self

    def status(self):
        return self.owner.ask(GetStatus(), Status)

    def wait_for(self, bolt, alarm=""):
        def is_so():
            status = self.status()
            cause = status.alarms.get("smart lock", "")
            return status.bolt == bolt and alarm in cause and bool(alarm) == bool(cause)

        wait_until(is_so)

    def pulse(self):
        before = self.lock.openings
        self.owner.ask(UnlockOnce())
        wait_until(lambda: self.lock.openings > before and self.lock.is_locked)
        self.wait_for("locked")

    def hold(self):
        self.owner.ask(SetMode(Mode.HOLD_OPEN))
        self.wait_for("unlocked")

    def driver(self):
        pgrep = ["pgrep", "-P", str(self.daemon.process.pid), "-f", "edge.interfaces.smart_lock"]
        return int(subprocess.check_output(pgrep))


@pytest.fixture
def new_lock(broker):
    broker.start(settings="queue_qos0_messages true\n")
    locks = []

    def new_lock(kind):
        locks.append(kind(broker.port))
        return locks[-1]

    yield new_lock
    for lock in locks:
        lock.disconnect()
        assert lock.refused == []


@pytest.mark.parametrize("kind", [Zigbee, ZWave, Plain])
def test_a_pulse_a_hand_a_jam_and_a_stop(broker, new_board, new_lock, kind):
    lock, home = new_lock(kind), broker.watch()
    door = Door(new_board(), broker.port, lock).start()
    home.wait_for(AVAILABILITY, "online")
    door.pulse()
    assert "relay" not in door.daemon.expect("unlock")
    assert not door.daemon.expect("bolt", state="unlocked")["by_hand"]
    wait_until(lambda: home.heard(LOCK)[-3:] == ["LOCKED", "UNLOCKED", "LOCKED"])

    lock.move(locks=False)
    door.daemon.expect("bolt", state="unlocked", by_hand=True)
    home.wait_for(LOCK, "UNLOCKED")
    home.wait_for_echoes("front", 2)
    assert (lock.is_locked, door.status().released) == (False, False)
    assert "smart lock" not in door.status().alarms
    assert "smart lock unlocked" in facelatch("status", "--state", door.board.state).stdout

    lock.is_jammed = True
    home.send(f"{LOCK}/set", "LOCK")
    door.wait_for("jammed", "jammed")
    home.wait_for(LOCK, "JAMMED")
    home.wait_for("facelatch/front/alarm_smart_lock", "ON")
    lock.is_jammed = False
    door.wait_for("locked")

    door.hold()
    door.daemon.process.terminate()
    assert (door.daemon.finish(), lock.is_locked) == (0, True)
    assert door.daemon.events[-1].items() >= {"event": "bolt", "state": "locked"}.items()
    unlocks = [m for m in home.messages if m.payload in (b"open", b'{"state": "UNLOCK"}', b"0")]
    assert [m.retain for m in unlocks if m.topic.endswith("/set")] == [False, False]
    assert not list(door.board.folder.glob("levels*"))


def test_it_is_locked_whichever_process_stalls_or_dies(broker, new_board, new_lock):
    lock = new_lock(Zigbee)
    door = Door(new_board(), broker.port, lock).start()
    with frozen(door.driver()):
        door.owner.ask(UnlockOnce())
        time.sleep(START_SECONDS + 0.1)
    door.daemon.expect("fault", cause=MISSED)
    assert lock.openings == 0

    door.hold()
    with frozen(door.daemon.process.pid):
        wait_until(lambda: lock.is_locked)
    wait_until(lambda: not lock.is_locked)  # the hold still stands

    driver, told = door.driver(), len(lock.commands)
    subprocess.run(["kill", "-STOP", str(driver)], check=True)
    wait_until(lambda: has_ended(driver) and "lock" in lock.commands[told:])
    door.wait_for("unlocked")

    with frozen(door.daemon.process.pid):  # a power cut, which leaves only the last will
        subprocess.run(["kill", "-KILL", str(door.driver())], check=True)
        door.daemon.process.kill()
    wait_until(lambda: lock.is_locked)


def test_a_restart_locks_what_a_crash_left_open(broker, new_board, new_lock):
    lock = new_lock(ZWave)
    lock.move(locks=False)
    door = Door(new_board(), broker.port, lock).start()
    assert lock.is_locked
    door.hold()
    lock.sleep()
    door.daemon.process.terminate()
    assert door.daemon.finish() == 0
    assert "has not confirmed that it is locked" in door.daemon.events[-1]["cause"]


def test_no_queue_opens_it_late(broker, new_board, new_lock):
    lock = new_lock(Zigbee)
    with closing(Line(broker.port)) as line:
        door = Door(new_board(), line.port, lock).start()

        line.flowing.clear()
        door.owner.ask(UnlockOnce())
        door.daemon.expect("fault", cause=MISSED)
        line.flowing.set()
        assert "unlock" not in lock.commands

        lock.disconnect()  # and the broker keeps its session, with even what is sent at QoS 0
        door.owner.ask(UnlockOnce())
        door.wait_for("unknown", "does not answer on zigbee2mqtt/front door")
        time.sleep(1.2)  # an unlock expires within 3 s
        lock.connect()
        door.wait_for("locked", "did not unlock")
        assert "lock" in lock.commands
        assert "unlock" not in lock.commands
        door.pulse()

        line.hangs_at = b"UNLOCK"
        door.owner.ask(UnlockOnce())
        door.wait_for("unknown", "hung up")
        told = len(lock.commands)
        line.flowing.set()  # this line had taken the unlock, so nothing can call it back
        wait_until(lambda: "unlock" in lock.commands[told:] or door.status().bolt == "locked")
        wait_until(lambda: lock.is_locked and door.status().bolt == "locked")
        assert lock.commands[-1] == "lock"


def test_a_lock_that_wakes_and_opens_is_locked_again(broker, new_board, new_lock):
    lock = new_lock(Zigbee)
    door = Door(new_board(), broker.port, lock).start()
    door.pulse()
    lock.sleep()
    door.owner.ask(UnlockOnce())
    door.wait_for("unknown", "does not answer")
    lock.wake(only=1)
    door.daemon.expect("fault", cause=OPENED_LATE)
    door.wait_for("locked")
    assert (lock.openings, lock.is_locked) == (2, True)


def test_a_ring_then_a_face_on_an_h264_stream_opens_it(
    broker, new_board, new_lock, orl_household, orl, tmp_path
):
    both = np.hstack([porch(orl[3][-1], left=20)[:, :220], porch(orl[0][-1])[:, 220:]])
    cv2.imwrite(str(still := tmp_path / "porch.png"), both)
    # They sway, and no frame comes twice, or the door would take the camera for frozen.
    sway = "loop=400:1,crop=480:360:8+8*sin(n/3):60+8*cos(n/3.7),noise=c0s=6:c0f=t"
    codec = ["-c:v", "libx264", "-preset", "ultrafast", "-threads", "1"]
    clip = ffmpeg(
        ["-r", 10, "-i", still, "-vf", f"format=yuv420p,{sway}", *codec], tmp_path / "a.mkv"
    )
    lock, home, board = new_lock(Zigbee), broker.watch(), new_board()
    bell = "facelatch/front/doorbell"
    home.send(f"{bell}/set", "RING", retain=True)
    with serving_rtsp(clip) as camera:
        door = Door(
            board,
            broker.port,
            lock,
            f'[camera]\nsource = "{camera.address}"\n[overrides]\nallow_liveness_off = true\n',
            "pictures = true\ndoorbell.press_to_scan = true\ndoorbell.seconds = 30",
        )
        board.install(orl_household.bundle)
        daemon = door.daemon = board.start()
        assert daemon.expect("ready").items() >= {"mock_gpio": False, "smart_lock": True}.items()
        home.wait_for(AVAILABILITY, "online")
        home.send(f"{bell}/set", "RING", retain=True)
        home.wait_for_echoes("front", 3)
        assert (home.heard(bell), lock.openings) == ([], 0)

        insist(home, f"{bell}/set", "RING", lambda: home.heard(bell))
        assert daemon.expect("unlock")["person"] == orl_household.resident
        wait_until(lambda: lock.openings == 1 and lock.is_locked)
        wait_until(lambda: home.heard("facelatch/front/stranger"))
    topic = home.entities()["image", "visitor"]["image_topic"]
    pictures = [message for message in home.messages if message.topic == topic]
    assert len({picture.payload for picture in pictures}) >= 2
    assert all(p.payload.startswith(b"\xff\xd8") and not p.retain for p in pictures)
    assert home.events("facelatch/front/refused")[0]["reason"] == "no match"


def test_an_exit_button_works_beside_it(broker, new_board, new_lock):
    lock, board = new_lock(Zigbee), new_board()
    board.configure(settings(broker.port, lock.settings, "[exit_button]\npin = 5\n"))
    daemon = board.start()
    daemon.expect("bolt", state="locked")
    board.ground(5)
    daemon.expect("unlock", reason="exit button")
    wait_until(lambda: lock.openings == 1 and lock.is_locked)
    assert (board.levels(), board.failsafe()) == ([], (0, ""))


def test_it_is_a_real_door(new_board, refusing_port):
    board = new_board()
    board.configure(settings(refusing_port, Zigbee.settings))
    demo = hollow_bundle(board.folder / "demo.bundle", demo=True)
    assert "never drives a smart lock" in board.refusal(demo)
    assert "never drives" in facelatch("install", demo, "--state", board.state).stderr
    assert _Setup.read(board.places, None, mock_gpio=True).config.smart_lock is None


def test_a_hub_with_a_smart_lock_has_a_door(new_board, refusing_port, monkeypatch):
    board = new_board()
    monkeypatch.setattr(RulesStore, "load", lambda store: type("Rules", (), {"hub": True}))
    assert not _Setup.read(board.places, None, mock_gpio=False).has_door
    board.configure(settings(refusing_port, Zigbee.settings))
    site = _Setup.read(board.places, None, mock_gpio=False)
    assert (site.has_door, site.mock_gpio, site.job().real_pins) == (True, False, True)


@pytest.mark.parametrize(
    ("lock", "words"),
    [
        (Zigbee.settings, "it says that it is locked"),
        (Zigbee.settings + 'state_key = "bolt"\n', "not JSON with 'bolt'"),
        (Zigbee.settings + 'state_key = "state"\n', "it reports 'LOCK' on"),
        (Zigbee.settings.replace("front", "back"), "does not answer on zigbee2mqtt/back door"),
    ],
)
def test_the_doctor_asks_the_lock_and_moves_nothing(broker, new_board, new_lock, lock, words):
    fake, board = new_lock(Zigbee), new_board()
    board.configure(settings(broker.port, lock).replace("answer_seconds = 2", "answer_seconds = 1"))
    door = DoorState(board.places, Host(), board.places.read_config(), None, False)
    [check] = check_smart_lock(door)
    assert words in check.finding
    assert fake.commands == []


def test_setup_asks_again_until_the_lock_answers(
    broker, new_board, new_lock, refusing_port, monkeypatch, capsys
):
    lock, board = new_lock(ZWave), new_board()
    board.wire()
    topic = "zwave/nodeID_4/door_lock/endpoint_0"
    wrong = ["mqtt://host", "127.0.0.1", refusing_port, "", "zw", "zwave/4", topic]
    answers = iter(["yes", *wrong, "no", "", broker.port, "", "", ""])
    monkeypatch.setattr("edge.interfaces.setup.asking._read_line", lambda: str(next(answers)))
    job = Job(board.places, Draft(board.places.config), mock_gpio=False)
    setup.choose_smart_lock(job)
    said = capsys.readouterr().out
    assert f"port {refusing_port}, cannot be reached" in said
    assert "The lock says that it is locked" in said
    config = job.draft.config
    assert (config.smart_lock.topic, config.pins(), lock.commands) == (topic, {}, [])


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('preset = "zigbee2mqtt"', "`preset` and `topic`"),
        ('preset = "zigbee"\ntopic = "a/b"', "smart_lock.preset"),
        ('preset = "zigbee2mqtt"\ntopic = "a/b/set"', "`topic`"),
        ('preset = "zigbee2mqtt"\ntopic = "a/#"', "`topic`"),
        ('command_topic = "a"', "`state_topic`"),
        ('command_topic = "a"\nstate_topic = "a"', "`state_topic`"),
        (Plain.settings.replace("shut", "open"), "`payload_lock`"),
        (Plain.settings + "[relay]\npin = 17", "`relay`"),
    ],
)
def test_a_wrong_setting_is_named(new_board, table, words):
    board = new_board()
    board.configure(f'mqtt.host = "127.0.0.1"\n[smart_lock]\n{table}')
    with pytest.raises(ConfigError, match=words):
        board.places.read_config()
