"""Keeping the door connected to the broker."""

import time
from collections.abc import Callable
from contextlib import closing

from edge.control.remote_messages import RemoteJob
from edge.interfaces.client.connection import Client
from edge.interfaces.mqtt.commands import Commands
from edge.interfaces.mqtt.connection import BrokerError, Connection, Will
from edge.interfaces.mqtt.discovery import announcements
from edge.interfaces.mqtt.doorbell import Doorbell
from edge.interfaces.mqtt.follower import following
from edge.interfaces.mqtt.identity import default_id
from edge.interfaces.mqtt.session import Session
from edge.interfaces.mqtt.topics import OFFLINE, Topics

_FIRST_RETRY, _LONGEST_RETRY = 0.5, 8.0


def serve(job: RemoteJob, report: Callable[[str | None], None]) -> None:
    settings = job.config.mqtt
    if settings is None:
        return
    door = Client(job.places, through="mqtt", only_running=True)
    topics = Topics(settings.id or default_id(job.places.state))
    entities = announcements(job.config, settings, topics)
    commands = Commands(door) if settings.allow_commands else None
    bell = None
    if wanted := settings.doorbell:
        bell = Doorbell(wanted, wanted.topic or topics.command("doorbell"), door)
    will = Will(topics.availability, OFFLINE, retain=True)
    delay = _FIRST_RETRY
    with following(door) as follower:
        while True:
            began = time.monotonic()
            try:
                with closing(Connection(settings, job.places.config.parent, will)) as broker:
                    Session(
                        broker,
                        topics,
                        entities,
                        door,
                        follower,
                        commands,
                        report,
                        bell=bell,
                        pictures=settings.pictures,
                    ).run()
            except BrokerError as error:
                report(error.describe(settings))
            if time.monotonic() - began > _LONGEST_RETRY:
                delay = _FIRST_RETRY
            time.sleep(delay)
            delay = min(2 * delay, _LONGEST_RETRY)
