"""Passing one card's number from the running door to an owner who is waiting for it.

The number may be a PIN, so it goes through a socket, and is in no event and no file.
"""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from edge.system.places import Places
from edge.system.sockets import address_of

_SOCKET = "card.sock"


def tell_listener(places: Places, number: str) -> None:
    """Never waits, and does nothing if nobody listens."""
    if sys.platform == "win32":
        return
    with (
        suppress(OSError),
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel,
        address_of(places.runtime / _SOCKET) as address,
    ):
        channel.sendto(number.encode(), socket.MSG_DONTWAIT, address)


@contextmanager
def card_listener(places: Places) -> Iterator[socket.socket]:
    """Each datagram is a card's number. The caller must be the daemon's user."""
    path = places.runtime / _SOCKET
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        with address_of(path) as address:
            channel.bind(address)
        try:
            path.chmod(0o600)
            yield channel
        finally:
            path.unlink(missing_ok=True)
