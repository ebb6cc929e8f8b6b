"""Telling systemd how the daemon is doing (sd_notify)."""

import socket
from contextlib import suppress

_WATCHDOG_PERIOD = 0.5


class Notifier:
    def __init__(self, address: str | None) -> None:
        """`address` is $NOTIFY_SOCKET. Without one, nothing is sent."""
        self._address = "\0" + address[1:] if address and address[0] == "@" else address
        self._next_feed: float | None = None

    def ready(self, now: float) -> None:
        self._send(b"READY=1")
        self._next_feed = now

    def feed_watchdog(self, now: float) -> None:
        if self._next_feed is not None and now >= self._next_feed:
            self._send(b"WATCHDOG=1")
            self._next_feed = now + _WATCHDOG_PERIOD

    def _send(self, message: bytes) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.setblocking(False)  # a full socket must not hold up the relay
                channel.sendto(message, self._address)
