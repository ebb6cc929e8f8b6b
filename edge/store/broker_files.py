"""The settings of a hub's nats-server, written from the hub's record.

The doors are in an account of their own, with no streams in it. Whoever asks NATS for something
may name any subject for the answer, so in the hub's account a door could overwrite what is stored.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from edge.domain.site_records import Hub, SiteDoor
from edge.system.private import write_private

MANIFESTS, PARTS = "manifest", "part"
"""The two streams. Each stores the subjects that begin with its name."""
LARGEST_MESSAGE = 8 << 20
_ESCAPES = re.compile(r"(?:\\u.{4}|\\.)+")
_FETCH = "$JS.API.DIRECT.GET"


def broker_folder(state: Path) -> Path:
    return state / "broker"


def settings_file(state: Path) -> Path:
    return broker_folder(state) / "nats.conf"


def pid_file(state: Path) -> Path:
    return broker_folder(state) / "nats.pid"


def user_name(door_id: str, *, invited: bool) -> str:
    return f"{'invited' if invited else 'door'}-{door_id}"


def write_broker_files(state: Path, hub: Hub) -> bool:
    """Returns whether anything changed."""
    import ssl

    folder = broker_folder(state)
    folder.mkdir(mode=0o700, exist_ok=True)
    shared = [
        {"service": f"{_FETCH}.>"},
        {"service": "up.>"},
        {"stream": f"{MANIFESTS}.>"},
        {"stream": "wake.>"},
    ]
    settings = {
        "listen": hub.listen,
        "pid_file": str(pid_file(state)),
        "max_payload": LARGEST_MESSAGE,
        "ping_interval": "20s",
        "jetstream": {"store_dir": str(folder), "max_memory_store": 1 << 30},
        "tls": {
            "cert_file": str(folder / "tls.crt"),
            "key_file": str(folder / "tls.key"),
            "timeout": 10,
        },
        "accounts": {
            "hub": {
                "jetstream": "enabled",
                "users": [{"user": "hub", "password": hub.keys.password}],
                "exports": shared,
            },
            "doors": {
                "users": [_user(door) for door in hub.doors.values()],
                "imports": [
                    {kind: {"account": "hub", "subject": subject}}
                    for each in shared
                    for kind, subject in each.items()
                ],
            },
        },
    }
    files = {
        folder / "tls.crt": ssl.DER_cert_to_PEM_cert(hub.keys.certificate),
        folder / "tls.key": hub.keys.tls_key,
        settings_file(state): _as_text(settings),
    }
    return any([_write(path, text.encode()) for path, text in files.items()])  # noqa: C419 - all are written


def _as_text(settings: dict[str, object]) -> str:
    """The server reads JSON, but of the escapes only its own, which stand for a byte each."""

    def escaped(found: re.Match[str]) -> str:
        return "".join(f"\\x{byte:02x}" for byte in os.fsencode(json.loads(f'"{found[0]}"')))

    return _ESCAPES.sub(escaped, json.dumps(settings, indent=1)) + "\n"


def _user(door: SiteDoor) -> dict[str, object]:
    invited = door.invited_until is not None
    publish, subscribe = [f"up.{door.id}.*"], [f"inbox.{door.id}.>"]
    if not invited:
        publish += [f"{_FETCH}.{MANIFESTS}.{MANIFESTS}.{door.id}", f"{_FETCH}.{PARTS}.{PARTS}.*"]
        subscribe += [f"{MANIFESTS}.{door.id}", f"wake.{door.id}"]
    return {
        "user": user_name(door.id, invited=invited),
        "password": door.password,
        "permissions": {"publish": publish, "subscribe": subscribe},
    }


def _write(path: Path, data: bytes) -> bool:
    with suppress(FileNotFoundError):
        if path.read_bytes() == data:
            return False
    with write_private(path) as file:
        file.write(data)
    return True
