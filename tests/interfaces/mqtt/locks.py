"""Smart locks behind their bridges, on a real broker. Each notes what its bridge would refuse."""

import json
import time

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion

from tests.rig.board import wait_until


class FakeLock:
    """Its bridge speaks MQTT 3.1.1, subscribes at QoS 1 and keeps a session: the worst case."""

    settings: str
    filters: str

    def __init__(self, port):
        self.is_locked, self.is_jammed = True, False
        self.openings = 0
        self.commands, self.refused = [], []
        self._port = port
        self._held = None
        self.connect()

    def connect(self):
        subscribed = []
        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            "bridge",
            clean_session=False,
            protocol=MQTTProtocolVersion.MQTTv311,
            reconnect_on_failure=False,
        )
        client.on_message = lambda _client, _data, message: self._hear(message)
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.connect("127.0.0.1", self._port)
        client.subscribe(self.filters, qos=1)
        client.loop_start()
        wait_until(lambda: subscribed)

    def disconnect(self):
        self._client.disconnect()
        self._client.loop_stop()

    def sleep(self):
        self._held = []

    def wake(self, only=None):
        """It carries out what its bridge has held for it, or only the first so many."""
        held, self._held = self._held, None
        for locks in filter(lambda each: each is not None, held[:only]):
            self.move(locks)

    def move(self, locks):
        """A bolt that need not move reports nothing."""
        if locks and self.is_jammed:
            self.report_jam()
        elif locks != self.is_locked:
            self.is_locked = locks
            self.openings += not locks
            self.report()

    def _hear(self, message):
        try:
            locks = self.parse(message.topic, message.payload)
        except (ValueError, KeyError, TypeError):
            self.refused.append((message.topic, message.payload))
            return
        if locks is not None:
            self.commands.append("lock" if locks else "unlock")
        if self._held is not None:
            self._held.append(locks)
        elif locks is None:
            self.report()
        else:
            self.move(locks)


class Zigbee(FakeLock):
    settings = 'preset = "zigbee2mqtt"\ntopic = "zigbee2mqtt/front door"\n'
    filters = "zigbee2mqtt/front door/+"

    def parse(self, topic, payload):
        """Whether it is told to lock, or None if it is asked for its state."""
        [(key, value)] = json.loads(payload).items()
        verb = topic.rpartition("/")[2]
        return {"state": {("set", "LOCK"): True, ("set", "UNLOCK"): False, ("get", ""): None}}[key][
            verb, value
        ]

    def report(self):
        stuck = self.is_jammed and not self.is_locked and self.commands[-1:] == ["lock"]
        state = "not_fully_locked" if stuck else "locked" if self.is_locked else "unlocked"
        report = {"battery": 80, "lock_state": state, "state": "UN" * (not self.is_locked) + "LOCK"}
        self._client.publish("zigbee2mqtt/front door", json.dumps(report))

    report_jam = report


class ZWave(FakeLock):
    settings = 'preset = "zwave-js"\ntopic = "zwave/nodeID_4/door_lock/endpoint_0"\n'
    filters = "zwave/nodeID_4/door_lock/endpoint_0/+/set"

    def __init__(self, port):
        super().__init__(port)
        self.report()

    def parse(self, topic, payload):
        return {"targetMode": {255: True, 0: False}}[topic.split("/")[-2]][int(payload)]

    def report(self):
        self._publish("door_lock/endpoint_0/currentMode", 255 * self.is_locked)

    def report_jam(self):
        self._publish("notification/endpoint_0/Access_Control/Lock_state", 11)

    def _publish(self, topic, value):
        payload = json.dumps({"time": round(1000 * time.time()), "value": value})
        self._client.publish(f"zwave/nodeID_4/{topic}", payload, qos=1, retain=True)


class Plain(FakeLock):
    settings = (
        'command_topic = "shed/set"\npayload_lock = "shut"\npayload_unlock = "open"\n'
        'state_topic = "shed"\nstate_locked = "1"\nstate_unlocked = ["0", "2"]\n'
        'state_jammed = "9"\n'
    )
    filters = "shed/set"

    def __init__(self, port):
        super().__init__(port)
        self.report()

    def parse(self, topic, payload):
        return {b"shut": True, b"open": False}[payload]

    def report(self):
        self._client.publish("shed", int(self.is_locked), retain=True)

    def report_jam(self):
        self._client.publish("shed", 9, retain=True)
