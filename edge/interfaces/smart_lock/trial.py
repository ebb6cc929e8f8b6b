"""Asking a smart lock for its state, for setup and the doctor. No command is sent."""

import time
from contextlib import closing
from pathlib import Path

from edge.domain.bolt import BoltState
from edge.interfaces.mqtt.connection import BrokerError, Connection
from edge.interfaces.smart_lock.reports import Reports
from edge.interfaces.smart_lock.session import LARGEST_REPORT, POLL_SECONDS
from edge.system.errors import FacelatchError
from edge.system.settings.mqtt import MqttSettings
from edge.system.settings.smart_lock import SmartLockSettings


def read_bolt(mqtt: MqttSettings, lock: SmartLockSettings, folder: Path) -> BoltState:
    """Relative file names start at `folder`."""
    try:
        with closing(Connection(mqtt, folder, None, largest_packet=LARGEST_REPORT)) as broker:
            return _ask(broker, lock)
    except BrokerError as error:
        raise FacelatchError(error.describe(mqtt)) from None


def _ask(broker: Connection, lock: SmartLockSettings) -> BoltState:
    protocol, deadline = lock.protocol(), time.monotonic() + lock.answer_seconds
    reports = Reports(protocol)
    while not broker.is_accepted:
        broker.receive(POLL_SECONDS)
        if time.monotonic() > deadline:
            raise BrokerError("does not answer. Check `host`, `port` and `tls`.")
    broker.subscribe_to_state(protocol.state_topic, retained=not protocol.query_topic)
    if protocol.query_topic:
        broker.send(protocol.query_topic, protocol.payload_query.encode(), int(lock.answer_seconds))
    while time.monotonic() < deadline:
        message = broker.receive(POLL_SECONDS)
        if message and (state := reports.state_in(bytes(message.payload))):
            return state
    raise FacelatchError(reports.why_silent())
