"""The sending process, seen from outside. It runs only while there is something to send.

All recipients share it, each job on a thread of its own, because Apprise is large.
"""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, cast

import msgspec

from edge.service.messages.sending import Job, Order, Outcome
from edge.system.errors import FacelatchError
from edge.system.processes import module_command, start, to_line

PATIENCE_SECONDS = 25.0  # less than a client waits
IDLE_SECONDS = 20.0
_ENDED = "the sending process ended early. Check the door's free memory."


class DeliveryError(FacelatchError):
    """The address is wrong, or what was sent there was not taken."""


class _Process:
    def __init__(self) -> None:
        # Quiet, because a library's log or a traceback could quote an address.
        self._child = start(module_command("edge.interfaces.notifications"), quiet=True)
        self._writing = threading.Lock()
        self.waiting: dict[int, Future[Outcome]] = {}
        self.has_ended = False
        threading.Thread(target=self._listen, name="sender", daemon=True).start()

    def send(self, order: Order) -> None:
        pipe = cast(IO[bytes], self._child.stdin)
        try:
            with self._writing:
                pipe.write(to_line(order))
                pipe.flush()
        except (OSError, ValueError):  # the second, once `_listen` has closed the pipe
            raise DeliveryError(_ENDED) from None

    def kill(self) -> None:
        self._child.kill()

    def _listen(self) -> None:
        with suppress(msgspec.DecodeError), cast(IO[bytes], self._child.stdout) as lines:
            for line in lines:
                outcome = msgspec.json.decode(line, type=Outcome)
                if answer := self.waiting.pop(outcome.number, None):
                    answer.set_result(outcome)
        self.has_ended = True
        self.kill()
        self._child.wait()
        with suppress(OSError), self._writing:
            cast(IO[bytes], self._child.stdin).close()
        for number, answer in self.waiting.copy().items():
            answer.set_result(Outcome(number, failure=_ENDED))


class Sender:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._process: _Process | None = None
        self._idle: threading.Timer | None = None

    def call(self, job: Job) -> str:
        """Waits for the job, and returns the service's name. Raises `DeliveryError`."""
        answer: Future[Outcome] = Future()
        with self._lock:
            if self._process is None or self._process.has_ended:
                self._process = _Process()
            process, number = self._process, next(self._numbers)
            process.waiting[number] = answer
        try:
            process.send(Order(number, job))
            outcome = answer.result(PATIENCE_SECONDS)
        except TimeoutError:
            self._retire(process)
            raise DeliveryError(f"it did not answer within {PATIENCE_SECONDS:g} s.") from None
        finally:
            process.waiting.pop(number, None)
            self._end_when_idle()
        if outcome.failure:
            raise DeliveryError(outcome.failure)
        return outcome.service

    def _retire(self, process: _Process) -> None:
        """A stuck thread ends only with its process. The other jobs there get their full time."""
        with self._lock:
            if self._process is process:
                self._process = None
            others = len(process.waiting) > 1
        _timer(PATIENCE_SECONDS if others else 0, process.kill)

    def _end_when_idle(self) -> None:
        def end() -> None:
            with self._lock:
                if self._process and not self._process.waiting:
                    self._process.kill()
                    self._process = None

        with self._lock:
            if self._idle:
                self._idle.cancel()
            self._idle = _timer(IDLE_SECONDS, end)


def _timer(seconds: float, action: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
    return timer
