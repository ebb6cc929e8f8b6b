"""The driver's conversation with the broker, for as long as one connection lasts."""

import math
import secrets
import time
from collections.abc import Callable
from typing import NoReturn

from paho.mqtt.client import MQTTMessage

from edge.domain.door.bolt_driver import LONGEST_RETRY, BoltDriver
from edge.interfaces.mqtt.connection import BrokerError, Connection
from edge.interfaces.mqtt.echo import SILENT_SECONDS
from edge.interfaces.smart_lock.reports import Reports
from edge.system.settings.smart_lock import LockProtocol

POLL_SECONDS = 0.05
PROMPT_SECONDS = 0.5
DELIVERY_SECONDS = 1.0
LARGEST_REPORT = 1 << 17  # Zigbee2MQTT may list all of a lock's users in each
_IDLE_ECHO_SECONDS = 3.0
# Brokers count in whole seconds, so with 1 a command could expire the moment it arrives.
_UNLOCK_EXPIRY_SECONDS = 2


class LockSession:
    """An unlock goes out only between two echoes, which the driver sends itself through the broker.

    The first shows that nothing is queued on the way. If the second is late, so is the unlock, and
    the connection is reset with whatever it has not delivered. It is sent at QoS 0 and is not
    retained, so neither paho nor the broker ever sends it again.
    """

    def __init__(
        self,
        broker: Connection,
        protocol: LockProtocol,
        echo_topic: str,
        driver: BoltDriver,
        reports: Reports,
        catch_up: Callable[[bool], None],
    ) -> None:
        """`catch_up` takes the door's orders and reports back. It is told if the broker answers."""
        self._broker = broker
        self._protocol = protocol
        self._echo_topic = echo_topic
        self._driver = driver
        self._reports = reports
        self._catch_up = catch_up
        self._token: bytes | None = None
        self._token_sent = -math.inf
        self._heard_at = time.monotonic()
        self._unlock_is_out = False
        self._is_proven = False

    def run(self) -> NoReturn:
        protocol = self._protocol
        while not self._broker.is_accepted:
            self._listen()
        self._broker.subscribe(filter(None, (self._echo_topic, protocol.jam_topic)))
        # A lock that can be asked is asked: what the broker has retained may be old.
        self._broker.subscribe_to_state(protocol.state_topic, retained=not protocol.query_topic)
        self._driver.connected(time.monotonic())
        while True:
            self._speak(time.monotonic())
            self._listen()

    def _speak(self, now: float) -> None:
        protocol, driver = self._protocol, self._driver
        if driver.wants_lock(now):
            self._send(protocol.command_topic, protocol.payload_lock)
            driver.lock_sent(now)
        if driver.take_query(now) and protocol.query_topic:
            self._send(protocol.query_topic, protocol.payload_query)
        is_due = driver.wants_unlock(now) or now - self._token_sent >= _IDLE_ECHO_SECONDS
        if is_due and self._token is None:
            self._send_echo()

    def _listen(self) -> None:
        message = self._broker.receive(POLL_SECONDS)
        self._catch_up(self._is_proven)
        now = time.monotonic()
        if message:
            self._hear(message, now)
        elif self._unlock_is_out and now - self._token_sent > DELIVERY_SECONDS:
            raise BrokerError("was slow to take an unlock, so the door has hung up on it.")
        elif now - self._heard_at > SILENT_SECONDS:
            raise BrokerError(
                "does not answer. Its access list must let the door read and write "
                f"{self._echo_topic}."
            )

    def _hear(self, message: MQTTMessage, now: float) -> None:
        payload = bytes(message.payload)
        if message.topic == self._echo_topic:
            if payload == self._token:
                self._hear_echo(now)
        elif message.topic == self._protocol.jam_topic:
            if self._reports.tells_of_jam(payload):
                self._driver.hear_of_jam(now)
        elif state := self._reports.state_in(payload):
            self._driver.hear(state, now, retained=message.retain)

    def _hear_echo(self, now: float) -> None:
        self._token, self._heard_at, self._is_proven = None, now, True
        if self._unlock_is_out:
            self._unlock_is_out = False
            self._broker.limit_delivery(None)
        if now - self._token_sent <= PROMPT_SECONDS and self._driver.wants_unlock(now):
            self._broker.limit_delivery(DELIVERY_SECONDS)
            self._driver.unlock_sent(now)
            protocol = self._protocol
            self._send(protocol.command_topic, protocol.payload_unlock, _UNLOCK_EXPIRY_SECONDS)
            self._unlock_is_out = True
            self._send_echo()

    def _send_echo(self) -> None:
        self._token, self._token_sent = secrets.token_hex(8).encode(), time.monotonic()
        self._broker.send(self._echo_topic, self._token, int(SILENT_SECONDS))

    def _send(self, topic: str, payload: str, expiry_seconds: int = int(LONGEST_RETRY)) -> None:
        self._broker.send(topic, payload.encode(), expiry_seconds)
