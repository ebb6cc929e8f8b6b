"""What tells this door from the others on a broker, unless the owner has set an `id`."""

import hashlib
import os
import secrets
from pathlib import Path

from edge.system.private import write_private

_BOARD_SERIAL = "sys/firmware/devicetree/base/serial-number"
_MACHINE_ID = "etc/machine-id"


def default_id(state: Path, root: Path = Path("/")) -> str:
    """The board's serial number comes first: a cloned card brings along everything else.

    It is hashed because a machine's ID is meant to stay off the network.
    """
    machine = _read(root / _BOARD_SERIAL) or _read(root / _MACHINE_ID) or _drawn(state / "mqtt-id")
    return hashlib.sha256(b"facelatch" + machine + os.fsencode(state.resolve())).hexdigest()[:12]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes().strip(b"\0\n0")  # a board without a number gives zeros
    except FileNotFoundError:
        return b""


def _drawn(path: Path) -> bytes:
    if not _read(path):
        with write_private(path) as file:
            file.write(secrets.token_hex(16).encode())
    return _read(path)
