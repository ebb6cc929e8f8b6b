"""One connection to the broker. Nothing that was queued on one is carried over to the next."""

import secrets
import socket
import ssl
import struct
import sys
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from edge.system.at_rest.settings import reveal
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

    def describe(self, settings: MqttSettings) -> str:
        return f"the broker at {settings.host}, port {settings.broker_port}, {self}"


class Will(NamedTuple):
    """What the broker publishes when the connection ends."""

    topic: str
    payload: str
    retain: bool


class Connection:
    """It has no thread: paho reads only in `receive`, so nothing piles up out of sight."""

    def __init__(
        self,
        settings: MqttSettings,
        folder: Path,
        will: Will | None,
        name: str | None = None,
        largest_packet: int = _LARGEST_PACKET,
    ) -> None:
        """Relative file names start at `folder`."""
        self._inbox: deque[MQTTMessage] = deque()
        self._answers: list[ReasonCode] = []
        # Two doors that shared a client ID would throw each other off, and obey in turns.
        name = f"facelatch{name or secrets.token_hex(7)}"
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, name, protocol=MQTTProtocolVersion.MQTTv5
        )
        inbox, codes = self._inbox, self._answers  # no cycle, so its sockets go when it does
        client.on_message = lambda _client, _data, message: inbox.append(message)
        client.on_connect = lambda _client, _data, _flags, code, _more: codes.append(code)
        client.on_subscribe = lambda _client, _data, _id, granted, _more: codes.extend(granted)
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        client.username_pw_set(settings.username, settings.password and reveal(settings.password))
        if settings.tls:
            client.tls_set_context(_tls_context(settings, folder))
        limits = _properties(PacketTypes.CONNECT, MaximumPacketSize=largest_packet)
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

    def subscribe_to_state(self, topic: str, *, retained: bool) -> None:
        """Here a message is flagged as retained only if it is older than the subscription."""
        handling = SubscribeOptions.RETAIN_SEND_ON_SUBSCRIBE
        handling = handling if retained else SubscribeOptions.RETAIN_DO_NOT_SEND
        self._client.subscribe(topic, options=SubscribeOptions(qos=0, retainHandling=handling))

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

    def abort(self) -> None:
        """After a plain `close`, the kernel would go on trying to deliver what is unsent."""
        self._set_option(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    def limit_delivery(self, seconds: float | None) -> None:
        """The kernel gives up after this long, even if this process has stalled."""
        if sys.platform == "linux":
            milliseconds = struct.pack("I", round(1000 * (seconds or 0)))
            self._set_option(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)

    def _set_option(self, level: int, option: int, value: bytes) -> None:
        if isinstance(channel := self._client.socket(), socket.socket):
            channel.setsockopt(level, option, value)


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
