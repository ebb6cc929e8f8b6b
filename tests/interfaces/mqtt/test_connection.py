"""A broker that is not to be trusted, or that says nothing."""

import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from edge.domain.events import Unlock
from edge.interfaces.mqtt import echo
from edge.interfaces.mqtt.connection import BrokerError, Connection
from edge.interfaces.mqtt.follower import Follower
from edge.interfaces.mqtt.session import Session
from edge.interfaces.mqtt.topics import Topics
from edge.service.messages.history import Happening
from edge.system.errors import FacelatchError
from edge.system.settings.mqtt import MqttSettings
from tests.interfaces.mqtt.certificates import issue

TOPICS = Topics("front")


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({}, r"not trusted \((unable to get|self.signed)"),
        ({"ca_file": "ca.pem"}, "not trusted .*mismatch"),
        ({"ca_file": "missing.pem"}, "cannot load `ca_file`"),
        ({"cert_file": "ca.pem", "key_file": "broker.key"}, "cannot load `cert_file`"),
    ],
)
def test_tls_never_goes_ahead_unverified(broker, tmp_path, files, complaint):
    issue(tmp_path, "ca")
    issue(tmp_path, "broker", signer="ca", address="127.0.0.2")
    broker.start(f"certfile {tmp_path}/broker.pem\nkeyfile {tmp_path}/broker.key\n")
    settings = MqttSettings("127.0.0.1", broker.guarded_port, tls=True, **files)
    with pytest.raises(FacelatchError, match=complaint):
        Connection(settings, tmp_path, None)


def test_nothing_is_queued_for_a_silent_broker(monkeypatch):
    monkeypatch.setattr(echo, "SILENT_SECONDS", 0.2)
    follower, sent = Follower(), []
    silent = SimpleNamespace(
        is_accepted=True,
        subscribe=lambda topics: None,
        send=lambda topic, *_: sent.append(topic),
        retain=lambda topic, *_: sent.append(topic),
        receive=lambda seconds: follower.add([Happening(0, Unlock("card"), time.monotonic())]),
    )
    with pytest.raises(BrokerError, match="does not answer"):
        Session(silent, TOPICS, {}, None, follower, None, print).run()
    assert sent == [TOPICS.echo]


def test_the_broker_is_asked_to_keep_no_session(broker, tmp_path):
    broker.start()
    with closing(Connection(MqttSettings("127.0.0.1", broker.port), tmp_path, None)) as line:
        while not line.is_accepted:
            line.receive(0.05)
    assert "(p5, c1, " in broker.log()  # MQTT 5, clean start
