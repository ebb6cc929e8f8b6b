"""Keeping the driver connected to the broker, and in step with the control process."""

import hashlib
import math
import sys
import time
from contextlib import suppress
from typing import NoReturn

from edge.domain.bolt import BoltOrder, BoltReport, BoltState
from edge.domain.door.bolt_driver import BoltDriver
from edge.interfaces.mqtt.connection import BrokerError, Connection, Will
from edge.interfaces.mqtt.identity import default_id
from edge.interfaces.mqtt.topics import Topics
from edge.interfaces.smart_lock.pipes import Pipes
from edge.interfaces.smart_lock.reports import Reports
from edge.interfaces.smart_lock.session import LARGEST_REPORT, POLL_SECONDS, LockSession
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.mqtt import MqttSettings
from edge.system.settings.smart_lock import SmartLockSettings

DOUBT_MARKER = "smart-lock-in-doubt"
_STOP_SECONDS = 5.0
_FIRST_RETRY, _LONGEST_RETRY = 0.25, 4.0


class LockProcess:
    def __init__(
        self, places: Places, mqtt: MqttSettings, lock: SmartLockSettings, pipes: Pipes
    ) -> None:
        self._places = places
        self._mqtt = mqtt
        self._protocol = lock.protocol()
        self._pipes = pipes
        self._reports = Reports(self._protocol)
        self._marker = places.runtime / DOUBT_MARKER
        self._is_marked = self._marker.exists()
        self._driver = BoltDriver(
            lock.pulse_seconds, lock.answer_seconds, time.monotonic(), in_doubt=self._is_marked
        )
        self._outage: str | None = None
        self._stop_at = math.inf

    def run(self) -> NoReturn:
        """Exits once the door has gone: with 0 if the lock has said that it is locked."""
        delay = _FIRST_RETRY
        while True:
            began = time.monotonic()
            try:
                self._converse()
            except BrokerError as error:
                self._outage = error.describe(self._mqtt)
            except FacelatchError as error:
                self._outage = str(error)
            self._driver.disconnected()
            if time.monotonic() - began > _LONGEST_RETRY:
                delay = _FIRST_RETRY
            retry_at, delay = time.monotonic() + delay, min(2 * delay, _LONGEST_RETRY)
            while time.monotonic() < retry_at:
                self._catch_up(False)
                time.sleep(POLL_SECONDS)

    def _converse(self) -> NoReturn:
        protocol = self._protocol
        topics = Topics(self._mqtt.id or default_id(self._places.state))
        # If this process, its computer or its network dies in mid-pulse, the broker locks the door.
        will = Will(protocol.command_topic, protocol.payload_lock, retain=False)
        # Always the same name, so that the broker ends an old connection as it takes a new one.
        # The old one could otherwise deliver an unlock, or its will, long afterwards.
        name = hashlib.sha256(f"{topics.door_id} {protocol.command_topic}".encode()).hexdigest()
        broker = Connection(self._mqtt, self._places.config.parent, will, name[:14], LARGEST_REPORT)
        try:
            echo = topics.state("lock/echo")
            LockSession(broker, protocol, echo, self._driver, self._reports, self._catch_up).run()
        finally:
            broker.abort()  # an unlock that is still unsent must never arrive

    def _catch_up(self, is_connected: bool) -> None:
        driver = self._driver
        for order in self._pipes.orders():
            driver.obey(order, time.monotonic())
        now = time.monotonic()
        if self._pipes.is_closed and self._stop_at == math.inf:
            self._stop_at = now + _STOP_SECONDS
            driver.obey(BoltOrder(now, secured_at=now), now)
        driver.tick(now)
        self._mark(driver.is_in_doubt(now) or driver.wants_unlock(now))
        if is_connected:
            self._outage = None
        state, failure = driver.state(now), driver.failure(now)
        alarm = self._outage or (self._reports.cause(failure) if failure else None)
        by_hand = driver.by_hand and state is not BoltState.UNKNOWN
        report = BoltReport(state, by_hand, alarm, tuple(driver.faults), is_connected)
        self._pipes.report(report, now)
        driver.faults.clear()
        if self._pipes.is_closed and (driver.is_settled or now >= self._stop_at):
            sys.exit(0 if driver.is_settled and state is BoltState.LOCKED else 1)

    def _mark(self, in_doubt: bool) -> None:
        """For the next driver. A failure is let pass: that one starts by locking in any case."""
        if in_doubt != self._is_marked:
            self._is_marked = in_doubt
            with suppress(OSError):
                self._marker.touch(0o600) if in_doubt else self._marker.unlink()
