"""The `[mqtt]` table of door.toml."""

import re
from typing import Annotated

import msgspec

Text = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]


def check_topic(key: str, topic: str | None) -> None:
    if topic and (set(topic) & set("+#") or not topic.isprintable() or topic != topic.strip()):
        raise ValueError(f"`{key}` must be one topic, with no + or #, and no space at either end")


class DoorbellSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    topic: Text | None = None
    payload: Text = "RING"
    key: str = ""
    time_key: str = ""
    press_to_scan: bool = False
    seconds: Annotated[float, msgspec.Meta(ge=1, le=3600)] = 10

    def __post_init__(self) -> None:
        check_topic("topic", self.topic)
        if self.time_key and not self.key:
            raise ValueError("`time_key` needs `key`")


class MqttSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    host: str
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] | None = None
    allow_commands: bool = False
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=100)] = "Door"
    id: str | None = None
    username: Text | None = None
    password: Text | None = None
    tls: bool = False
    ca_file: Text | None = None
    cert_file: Text | None = None
    key_file: Text | None = None
    pictures: bool = False
    doorbell: DoorbellSettings | None = None

    def __post_init__(self) -> None:
        # Alarms quote the host, so it must not be a URL with a password in it.
        if not re.fullmatch(r"[\w.-]+|[0-9A-Fa-f.]*(:[0-9A-Fa-f.]*){2,}(%[\w.-]+)?", self.host):
            raise ValueError("`host` must be a bare name or address, without a scheme or a port")
        if self.id is not None and not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", self.id):
            raise ValueError("`id` must be 1 to 64 of A-Z, a-z, 0-9, _ and -")
        if self.password and not self.username:
            raise ValueError("`password` needs `username`")
        if self.key_file and not self.cert_file:
            raise ValueError("`key_file` needs `cert_file`")
        if (self.ca_file or self.cert_file) and not self.tls:
            raise ValueError("`ca_file` and `cert_file` need `tls = true`")

    @property
    def broker_port(self) -> int:
        return self.port or (8883 if self.tls else 1883)

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return [item for item in msgspec.structs.asdict(self).items() if item[0] != "password"]

    def __repr__(self) -> str:
        return f"MqttSettings({dict(self.__rich_repr__())})"
