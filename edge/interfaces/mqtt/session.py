"""The door's conversation with the broker, for as long as one connection lasts."""

import time
from collections.abc import Callable
from typing import NoReturn

from paho.mqtt.client import MQTTMessage

from edge.domain.events import Deny, Event, Unlock
from edge.interfaces.client.connection import Client
from edge.interfaces.mqtt import payloads
from edge.interfaces.mqtt.commands import ENTITIES, Commands
from edge.interfaces.mqtt.connection import BrokerError, Connection
from edge.interfaces.mqtt.doorbell import Doorbell
from edge.interfaces.mqtt.echo import Echo
from edge.interfaces.mqtt.follower import FRESH_SECONDS, Follower
from edge.interfaces.mqtt.topics import HOME_ASSISTANT_STATUS, OFFLINE, ONLINE, Topics
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.history import GetPicture

_POLL_SECONDS = 0.05
_STATUS_SECONDS = 5


class Session:
    """It publishes only when an echo has just come back.

    paho puts no limit on its QoS 0 queue. This way a silent broker is owed one round at most,
    and events wait with the follower, where they expire, and not in a socket's buffer.
    """

    def __init__(
        self,
        broker: Connection,
        topics: Topics,
        announcements: dict[str, bytes],
        door: Client,
        follower: Follower,
        commands: Commands | None,
        report: Callable[[str | None], None],
        *,
        bell: Doorbell | None = None,
        pictures: bool = False,
    ) -> None:
        self._broker = broker
        self._topics = topics
        self._announcements = announcements
        self._door = door
        self._follower = follower
        self._commands = commands
        self._bell = bell
        self._report = report
        self._pictures = pictures
        self._has_relay = True
        self._commanded = {topics.command(key): key for key in ENTITIES} if commands else {}
        self._echo = Echo(time.monotonic())
        self._published: dict[str, str] = {}
        self._status_due = 0.0
        self._is_announced = False
        self._is_withdrawn = False

    def run(self) -> NoReturn:
        while not self._broker.is_accepted:
            self._listen()
        topics = self._topics
        self._broker.subscribe(
            [topics.echo, topics.availability, HOME_ASSISTANT_STATUS, *self._commanded]
        )
        if self._bell:
            self._broker.subscribe([self._bell.topic])
        while True:
            hurry = self._follower.has_news and self._is_current()
            if token := self._echo.next_token(time.monotonic(), hurry=hurry):
                self._broker.send(topics.echo, token, FRESH_SECONDS)
            self._listen()

    def _listen(self) -> None:
        if message := self._broker.receive(_POLL_SECONDS):
            self._hear(message)
        # Not while messages wait: after a stall, one of them may be a lockdown.
        elif self._echo.is_silent(time.monotonic()):
            raise BrokerError(
                f"does not answer. Its access list must let the door read and write "
                f"{self._topics.state('#')}."
            )

    def _hear(self, message: MQTTMessage) -> None:
        topic, payload = message.topic, bytes(message.payload)
        if topic == self._topics.echo:
            if self._echo.hear(payload, time.monotonic()):
                self._take_turn()
        elif self._commands and topic in self._commanded:
            if self._echo.has_twin(time.monotonic()):
                self._commands.ignore("another door has the same id")
            else:
                entity = self._commanded[topic]
                self._commands.obey(
                    entity, payload, retained=message.retain, is_current=self._is_current
                )
        elif self._bell and topic == self._bell.topic:
            self._bell.hear(payload, retained=message.retain, is_current=self._is_current)
        elif (topic, payload.decode(errors="replace")) in (
            (HOME_ASSISTANT_STATUS, ONLINE),
            (self._topics.availability, OFFLINE),  # the will of an earlier connection
        ):
            self._is_announced = False

    def _is_current(self) -> bool:
        now = time.monotonic()
        return self._echo.is_current(now) and not self._echo.has_twin(now)

    def _take_turn(self) -> None:
        if self._is_current():
            if not self._is_announced:
                self._announce()
            self._pass_on_news()
        elif self._echo.has_twin(time.monotonic()) and not self._is_withdrawn:
            self._is_withdrawn, self._is_announced = True, False
            self._broker.retain(self._topics.availability, OFFLINE)
            self._report(
                f"another door has the id {self._topics.door_id}. Give each its own `id` "
                "under [mqtt]."
            )

    def _announce(self) -> None:
        for topic, payload in self._announcements.items():
            self._broker.retain(topic, payload)
        self._published.clear()
        self._publish_status()
        self._broker.retain(self._topics.availability, ONLINE)
        self._is_announced, self._is_withdrawn = True, False
        self._report(None)

    def _pass_on_news(self) -> None:
        had_news = self._follower.has_news
        for happening in self._follower.take_fresh() if had_news else []:
            begun = payloads.states_begun_by(happening.event, has_relay=self._has_relay)
            self._publish_states(begun)
            self._send_picture(happening.event)  # first, for the automation that the event starts
            for entity, payload in payloads.notices_of(happening).items():
                self._broker.send(self._topics.state(entity), payload, FRESH_SECONDS)
        if had_news or time.monotonic() >= self._status_due:
            self._publish_status()

    def _send_picture(self, event: Event) -> None:
        """Not retained: a face on the broker's disk would be out of `forget`'s reach."""
        if self._pictures and isinstance(event, Unlock | Deny) and event.box:
            jpeg = self._door.ask(GetPicture(event), bytes | None)
            if jpeg:
                self._broker.send(self._topics.state("visitor"), jpeg, FRESH_SECONDS)

    def _publish_status(self) -> None:
        status = self._door.ask(GetStatus(), Status)
        self._has_relay = status.bolt is None
        self._publish_states(payloads.states_of(status))
        self._status_due = time.monotonic() + _STATUS_SECONDS

    def _publish_states(self, states: dict[str, str]) -> None:
        for entity, state in states.items():
            if self._published.get(entity) != state:
                self._published[entity] = state
                self._broker.retain(self._topics.state(entity), state)
