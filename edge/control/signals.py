"""Signals that would otherwise end or freeze the daemon with the relay on."""

import signal
from collections.abc import Callable

# By name, because each system has only some of them.
_STOPPING = {"SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGBREAK"}
_SUSPENDING = {"SIGTSTP", "SIGTTIN", "SIGTTOU"}


def catch_signals(stop: Callable[[], None]) -> None:
    for number in signal.Signals:
        if number.name in _STOPPING:
            signal.signal(number, lambda *_: stop())
        elif number.name in _SUSPENDING:
            signal.signal(number, signal.SIG_IGN)
