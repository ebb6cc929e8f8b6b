"""The `[web]` table of door.toml."""

import msgspec


class WebSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    listen: str = "127.0.0.1:8080"
