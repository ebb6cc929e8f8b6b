"""The `[mqtt]` table of door.toml."""

import msgspec


class MqttSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    host: str
    port: int = 1883
    allow_commands: bool = False
