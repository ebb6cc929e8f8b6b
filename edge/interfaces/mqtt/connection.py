"""One connection to the broker. Nothing that was queued on one is carried over to the next."""

import secrets
import ssl
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from edge.interfaces.mqtt.topics import OFFLINE, Topics
from edge.system.errors import FacelatchError
from edge.system.settings.mqtt import MqttSettings

_KEEPALIVE_SECONDS = 15
_LARGEST_PACKET = 4096
# At QoS 0 the broker never delivers twice. MQTT 5 is needed for the rest: before it, a command
# that is published as retained reaches a connected client without its flag.
_ONLY_LIVE = SubscribeOptions(
    qos=0, retainAsPublished=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND
)


class BrokerError(FacelatchError):
    """Its message goes on from "the broker at HOST"."""


class Connection:
    """It has no thread: paho reads only in `receive`, so nothing piles up out of sight."""

    def __init__(self, settings: MqttSettings, folder: Path, topics: Topics) -> None:
        """Relative file names start at `folder`."""
        self._inbox: deque[MQTTMessage] = deque()
        self._answers: list[ReasonCode] = []
        # Two doors that shared a client ID would throw each other off, and obey in turns.
        name = f"facelatch{secrets.token_hex(7)}"
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, name, protocol=MQTTProtocolVersion.MQTTv5
        )
        inbox, codes = self._inbox, self._answers  # no cycle, so its sockets go when it does
        client.on_message = lambda _client, _data, message: inbox.append(message)
        client.on_connect = lambda _client, _data, _flags, code, _more: codes.append(code)
        client.on_subscribe = lambda _client, _data, _id, granted, _more: codes.extend(granted)
        client.will_set(topics.availability, OFFLINE, qos=1, retain=True)
        client.username_pw_set(settings.username, settings.password)
        if settings.tls:
            client.tls_set_context(_tls_context(settings, folder))
        limits = _properties(PacketTypes.CONNECT, MaximumPacketSize=_LARGEST_PACKET)
        try:
            client.connect(
                settings.host,
                settings.broker_port,
                _KEEPALIVE_SECONDS,
                clean_start=True,
                properties=limits,
            )
        except ssl.SSLCertVerificationError as error:
            raise BrokerError(
                f"has a certificate that is not trusted ({error.verify_message}). "
                "Check `host` and `ca_file`."
            ) from None
        except (OSError, UnicodeError) as error:
            raise BrokerError(
                f"cannot be reached ({error}). Check `host`, `port` and `tls`."
            ) from None

    @property
    def is_accepted(self) -> bool:
        return self._client.is_connected()

    def subscribe(self, topics: Iterable[str]) -> None:
        self._client.subscribe([(topic, _ONLY_LIVE) for topic in topics])

    def retain(self, topic: str, payload: str | bytes) -> None:
        self._client.publish(topic, payload, retain=True)

    def send(self, topic: str, payload: bytes, expiry_seconds: int) -> None:
        expiry = _properties(PacketTypes.PUBLISH, MessageExpiryInterval=expiry_seconds)
        self._client.publish(topic, payload, properties=expiry)

    def receive(self, seconds: float) -> MQTTMessage | None:
        failed = not self._inbox and self._client.loop(seconds)
        while self._answers:
            if (code := self._answers.pop()).is_failure:
                raise BrokerError(
                    f"refuses the door ({code}). Check `username`, `password` and its access list."
                )
        if failed:
            raise BrokerError("has closed the connection. If this lasts, see the broker's log.")
        return self._inbox.popleft() if self._inbox else None

    def close(self) -> None:
        """Without a goodbye, so that the broker publishes the last will."""
        if channel := self._client.socket():
            channel.close()


def _properties(packet: int, **values: int) -> Properties:
    properties = Properties(packet)  # type: ignore[no-untyped-call]
    for name, value in values.items():
        setattr(properties, name, value)
    return properties


def _tls_context(settings: MqttSettings, folder: Path) -> ssl.SSLContext:
    # It verifies the chain and the host name. `create_default_context` would, from Python 3.13
    # on, also refuse the usual home-made CA for lacking a key usage.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    keys = "`ca_file`"
    try:
        if settings.ca_file:
            context.load_verify_locations(folder / settings.ca_file)
        else:
            context.load_default_certs()
        keys = "`cert_file` or `key_file`"
        if settings.cert_file:
            key = folder / settings.key_file if settings.key_file else None
            # Without a password, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(folder / settings.cert_file, key, password="")
    except (OSError, ValueError) as error:
        raise FacelatchError(
            f"cannot load {keys} ({error}). It must be PEM, with no passphrase, and readable by "
            "the door's user."
        ) from None
    return context
