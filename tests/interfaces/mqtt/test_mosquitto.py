"""Real daemons on a real broker."""

import subprocess
import time

from edge import __version__
from edge.domain.rules import Mode
from edge.interfaces.mqtt.echo import LATE_SECONDS
from edge.interfaces.mqtt.identity import default_id
from edge.service.messages.door import SetMode
from tests.interfaces.mqtt.broker import frozen, program
from tests.interfaces.mqtt.certificates import issue
from tests.rig import porch as pins
from tests.rig.board import LATENESS, wait_until
from tests.rig.porch import Porch

AVAILABILITY, LOCK, MODE = (f"facelatch/front/{key}" for key in ("availability", "lock", "mode"))
OBEDIENT = 'id = "front"\nallow_commands = true\n'


def start_door(board, port, settings, pulse=0.3):
    porch = Porch(board, pulse, f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\n{settings}')
    porch.daemon = board.start()
    return porch


def pulses(porch):
    return porch.board.levels().count(1)


def reasons(porch, kind):
    return [entry.reason for entry in porch.journal() if entry.event == kind]


def insist(home, topic, payload, done):
    """On a busy machine, the door may rightly find a command late."""

    def attempt():
        home.send(topic, payload)
        deadline = time.monotonic() + 2 * LATE_SECONDS
        wait_until(lambda: done() or time.monotonic() > deadline)
        return done()

    wait_until(attempt)


def test_discovery_states_events_and_the_last_will(broker, new_board):
    broker.start()
    home = broker.watch()
    home.send("homeassistant/select/facelatch_front/mode/config", "{}", retain=True)
    name = "Zoë's #1/+ {{ 7 * 7 }}"
    porch = start_door(new_board(), broker.port, f'id = "front"\nname = "{name}"')
    home.wait_for(AVAILABILITY, "online")

    entities = home.entities()
    assert not {("select", "mode"), ("image", "visitor")} & entities.keys()
    assert {("binary_sensor", "contact"), ("sensor", "mode")} < set(entities)
    for (component, _), entity in entities.items():
        assert entity["device"]["name"] == name
        assert entity["device"]["sw_version"] == entity["origin"]["sw_version"] == __version__
        assert component == "event" or home.heard(entity["state_topic"])
    home.send(entities["lock", "lock"]["command_topic"], "UNLOCK")

    porch.add("Ann", 7654321)
    porch.enter(7654321)
    assert porch.refusal(1234567).startswith("unknown card ")
    porch.press(pins.BELL, "doorbell")
    opened, refused, rung = (
        wait_until(lambda key=key: home.events(entities["event", key]["state_topic"]))
        for key in ("opened", "refused", "doorbell")
    )
    assert [(e["event_type"], e["person"], e["reason"]) for e in opened] == [
        ("unlock", "Ann", "card")
    ]
    assert (refused[0]["reason"], rung[0]["event_type"]) == ("unknown card", "ring")
    wait_until(lambda: home.heard(LOCK)[-2:] == ["UNLOCKED", "LOCKED"])
    porch.board.ground(pins.CONTACT, False)
    porch.board.ground(pins.TAMPER, False)
    for key in ("contact", "alarm_tamper", "health"):
        home.wait_for(entities["binary_sensor", key]["state_topic"], "ON")
    assert not [m.topic for m in home.messages if m.retain and b"Ann" in m.payload]

    home.messages.clear()
    home.send("homeassistant/status", "online")
    home.wait_for(AVAILABILITY, "online")
    assert (home.entities(), home.heard(LOCK)) == (entities, ["LOCKED"])

    assert "/echo (QoS 0)" in broker.log()
    assert "/set (QoS" not in broker.log()  # how Mosquitto logs a subscription
    assert pulses(porch) == 1
    porch.kill()
    home.wait_for(AVAILABILITY, "offline")
    assert broker.watch().heard(AVAILABILITY) == ["offline"]


def test_a_missing_bundle_and_a_busy_pin_have_their_own_alarms(broker, new_board):
    broker.start()
    home, board = broker.watch(), new_board()
    with board.occupy(pins.BELL):
        start_door(board, broker.port, 'id = "front"')
        for alarm in ("bundle", "pins"):
            home.wait_for(f"facelatch/front/alarm_{alarm}", "ON")
            assert ("binary_sensor", f"alarm_{alarm}") in home.entities()
    home.wait_for("facelatch/front/alarm_pins", "OFF")
    assert set(home.heard("facelatch/front/alarm_camera")) == {"OFF"}


def test_only_live_commands_are_obeyed_across_a_broker_restart(broker, new_board):
    broker.start()
    home = broker.watch()
    home.send(f"{LOCK}/set", "UNLOCK", retain=True, qos=1)
    home.send(f"{MODE}/set", "hold-open", retain=True, qos=1)
    porch = start_door(new_board(), broker.port, OBEDIENT)
    home.wait_for(AVAILABILITY, "online")
    home.send(f"{LOCK}/set", "UNLOCK", retain=True)
    home.send(f"{MODE}/set", "hold-open", retain=True)
    for nonsense in (b"\xff", b"unlock", b"UNLOCK" * 10_000):
        home.send(f"{LOCK}/set", nonsense)
    wait_until(lambda: "command ignored: unknown" in reasons(porch, "change"))
    assert "command ignored: retained" in reasons(porch, "change")
    assert pulses(porch) == 0

    entities = home.entities()
    broker.stop()
    porch.daemon.expect("alarm", alarm="mqtt")
    broker.start()
    home = broker.watch()
    home.send(f"{LOCK}/set", "UNLOCK", qos=1)
    home.send(f"{LOCK}/set", "UNLOCK", qos=1, retain=True)
    home.wait_for(AVAILABILITY, "online")
    porch.daemon.expect("clear", alarm="mqtt")
    assert (home.entities(), pulses(porch)) == (entities, 0)

    insist(home, entities["lock", "lock"]["command_topic"], "UNLOCK", lambda: pulses(porch))
    assert porch.daemon.expect("unlock", reason="command")["by"].startswith("mqtt as ")
    insist(home, f"{MODE}/set", "hold-open", lambda: porch.status().mode is Mode.HOLD_OPEN)
    home.wait_for(MODE, "hold-open")
    home.send(f"{LOCK}/set", "LOCK")
    home.wait_for(MODE, "normal")
    home.wait_for(LOCK, "LOCKED")

    before = pulses(porch)
    for topic, payload in ((MODE, "lockdown"), (LOCK, "LOCK"), (MODE, "normal"), (LOCK, "UNLOCK")):
        home.send(f"{topic}/set", payload)
    home.wait_for_echoes("front", 2)
    assert (porch.status().mode, pulses(porch)) == (Mode.LOCKDOWN, before)
    porch.owner.ask(SetMode(Mode.NORMAL))
    home.wait_for(MODE, "normal")


def test_a_stall_delays_no_lock_and_lets_no_old_command_through(broker, new_board):
    broker.start()
    home = broker.watch()
    porch = start_door(new_board(), broker.port, OBEDIENT, pulse=1)
    home.wait_for(AVAILABILITY, "online")

    porch.press_exit()
    with frozen(broker.process.pid):
        home.send(f"{LOCK}/set", "UNLOCK")
        home.send(f"{MODE}/set", "hold-open")
        thaw = time.monotonic() + LATE_SECONDS + 0.1
        assert abs(porch.pulse_length() - 1) < LATENESS
        porch.press(pins.BELL, "doorbell")
        time.sleep(max(0, thaw - time.monotonic()))
    wait_until(lambda: "command ignored: late" in reasons(porch, "change"))
    home.wait_for_echoes("front", 4)
    assert (pulses(porch), reasons(porch, "unlock")) == (1, ["exit button"])
    assert len(reasons(porch, "doorbell")) == 1

    pgrep = ["pgrep", "-P", str(porch.daemon.process.pid), "-f", "edge.interfaces.remote"]
    with frozen(int(subprocess.check_output(pgrep))):
        home.send(f"{LOCK}/set", "UNLOCK")
        time.sleep(LATE_SECONDS + 0.1)
    home.wait_for_echoes("front", 4)
    assert pulses(porch) == 1
    insist(home, f"{LOCK}/set", "UNLOCK", lambda: pulses(porch) == 2)


def test_each_door_obeys_only_its_own_topic(broker, new_board):
    broker.start()
    home = broker.watch()
    doors = [start_door(new_board(), broker.port, "allow_commands = true") for _ in range(2)]
    ids = [default_id(door.board.state) for door in doors]
    for door_id in ids:
        home.wait_for(f"facelatch/{door_id}/availability", "online")
    insist(home, f"facelatch/{ids[0]}/lock/set", "UNLOCK", lambda: pulses(doors[0]))
    insist(home, f"facelatch/{ids[1]}/lock/set", "UNLOCK", lambda: pulses(doors[1]))
    assert [reasons(door, "unlock") for door in doors] == [["command"], ["command"]]

    doors[1].kill()
    twin = start_door(new_board(), broker.port, f'allow_commands = true\nid = "{ids[0]}"')
    for door in (twin, doors[0]):
        while "another door" not in door.daemon.expect("alarm", alarm="mqtt")["cause"]:
            pass
    home.send(f"facelatch/{ids[0]}/lock/set", "UNLOCK")
    for door in (doors[0], twin):
        wait_until(lambda door=door: "same id" in str(reasons(door, "change")))
    assert (pulses(doors[0]), pulses(twin)) == (1, 0)
    assert home.heard(f"facelatch/{ids[0]}/availability")[-1] == "offline"


def test_tls_with_a_certificate_and_a_password(broker, new_board, tmp_path):
    issue(tmp_path, "ca")
    issue(tmp_path, "broker", signer="ca", address="127.0.0.1")
    issue(tmp_path, "door", signer="ca")
    passwords = tmp_path / "passwords"
    command = [program("mosquitto_passwd"), "-c", "-b", passwords, "door", "hunter2"]
    subprocess.run(command, check=True)
    (tmp_path / "acl").write_text(
        "user door\ntopic readwrite facelatch/front/#\ntopic read homeassistant/status\n"
        "topic write homeassistant/+/facelatch_front/#\n"
    )
    broker.start(
        f"cafile {tmp_path}/ca.pem\ncertfile {tmp_path}/broker.pem\nkeyfile {tmp_path}/broker.key\n"
        f"require_certificate true\npassword_file {passwords}\nacl_file {tmp_path}/acl\n"
    )
    home = broker.watch()
    settings = (
        'tls = true\nca_file = "../../ca.pem"\ncert_file = "../../door.pem"\n'
        f'key_file = "../../door.key"\nusername = "door"\n{OBEDIENT}'
    )
    right, wrong = (
        start_door(new_board(), broker.guarded_port, f'{settings}password = "{password}"')
        for password in ("hunter2", "hunter3")
    )
    assert "Not authorized" in wrong.daemon.expect("alarm", alarm="mqtt")["cause"]
    home.wait_for(AVAILABILITY, "online")
    insist(home, home.entities()["lock", "lock"]["command_topic"], "UNLOCK", lambda: pulses(right))

    for door in (right, wrong):
        process = door.daemon.process
        said = subprocess.check_output(["ps", "-ww", "-o", "args=", "--ppid", str(process.pid)])
        assert b"edge.interfaces.remote" in said
        said += repr((door.status(), door.journal())).encode()
        process.terminate()
        assert door.daemon.finish() == 0
        assert "hunter" not in f"{said} {door.daemon.events} {process.stderr.read()}"
