"""The OSDP process: keep a session with the reader, and report to the control process."""

import os
import queue
import sys
import threading
import time
from typing import IO, NoReturn

import msgspec

from edge.domain.door.cues import Signals
from edge.hardware.osdp.messages import HEARTBEAT_SECONDS, NO_LIBRARY, Job, Report
from edge.hardware.reader import Health, Message
from edge.system.errors import FacelatchError
from edge.system.processes import read_job, take_standard_output, to_line

_RETRY_SECONDS = 1.0
_MOST_SESSIONS = 200  # libosdp never frees a channel, so after these the process is replaced


class _Service:
    def __init__(self, job: Job, pipe: IO[bytes]) -> None:
        self._job = job
        self._pipe = pipe
        self._reports: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._reported_at = 0.0
        self._signals: Signals | None = None

    def follow_orders(self) -> NoReturn:
        for line in sys.stdin.buffer:
            self._signals = msgspec.json.decode(line, type=Signals)
        os._exit(0)

    def run(self) -> NoReturn:
        try:
            from edge.hardware.osdp.session import STEP_SECONDS, Session, WrongKeyError
        except ImportError:
            self._hear(Health(NO_LIBRARY), time.monotonic())
            self._send_reports()
            os._exit(1)
        refusals = 0
        for _ in range(_MOST_SESSIONS):
            session = Session(self._job.settings, self._hear)
            try:
                with session.connected(self._job.key):
                    while True:
                        session.attend(self._signals)
                        self._send_reports()
                        time.sleep(STEP_SECONDS)
            except FacelatchError as error:
                refusals = refusals + 1 if isinstance(error, WrongKeyError) else 0
                # One failed handshake may be noise, and tampering sounds the siren.
                if refusals != 1:
                    health = Health(tamper=str(error)) if refusals else Health(str(error))
                    self._hear(health, time.monotonic())
            self._send_reports()
            time.sleep(_RETRY_SECONDS)
        os._exit(0)

    def _hear(self, message: Message, at: float) -> None:
        self._reports.put(Report(message, at))

    def _send_reports(self) -> None:
        now = time.monotonic()
        if now - self._reported_at > HEARTBEAT_SECONDS:
            self._reports.put(Report(None, now))
        while not self._reports.empty():
            self._pipe.write(to_line(self._reports.get()))
            self._pipe.flush()
            self._reported_at = now


if __name__ == "__main__":
    service = _Service(read_job(Job), take_standard_output())
    threading.Thread(target=service.follow_orders, daemon=True).start()
    service.run()
