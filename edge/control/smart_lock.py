"""Keeping the smart lock's driver alive, and telling it what the latch says.

It is a process of its own, so that neither the network nor a busy page can hold up the other.
"""

import os
import select
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, cast

import msgspec
from msgspec.structs import replace

from edge.control.loop import ControlLoop
from edge.control.remote_messages import RemoteJob
from edge.domain.bolt import LEASE_SECONDS, BoltOrder, BoltReport, BoltState
from edge.domain.events import Bolt, Event, Fault
from edge.system.processes import module_command, start, to_line

_RENEWAL_SECONDS = LEASE_SECONDS / 8
_SILENCE_SECONDS = 5.0
_CONNECTING_SECONDS = 60.0
_RESTART_SECONDS = 1.0
_STOP_SECONDS = 7.0  # more than the driver waits for the lock, and less than systemd waits


@contextmanager
def driving_smart_lock(
    job: RemoteJob, loop: ControlLoop, report: Callable[[Event], None]
) -> Iterator[None]:
    """It is locked on the way out. The loop has ended by then, so `report` gets the last word."""

    def deliver(heard: BoltReport) -> None:
        loop.inbox.put(lambda: loop.door.hear_of_bolt(heard, loop.clock().steady))

    lock = SmartLock(job, deliver)
    loop.order_bolt = lock.follow
    try:
        yield
    finally:
        if not lock.close():
            report(Fault("the smart lock has not confirmed that it is locked. Check the door."))
        elif loop.door.bolt not in (BoltState.LOCKED, BoltState.UNKNOWN):
            report(Bolt(BoltState.LOCKED))


class SmartLock:
    def __init__(self, job: RemoteJob, deliver: Callable[[BoltReport], None]) -> None:
        self._job = job
        self._deliver = deliver
        self._changed = threading.Condition()
        self._order = BoltOrder(0)
        self._closing = threading.Event()
        self._process: subprocess.Popen[bytes] | None = None
        self._keeper = threading.Thread(target=self._keep_alive, name="smart lock", daemon=True)
        self._keeper.start()

    def follow(self, order: BoltOrder) -> None:
        """At every turn of the loop. It does not wait."""
        last = self._order
        is_renewal = order.releases(order.at) and order.at - last.at >= _RENEWAL_SECONDS
        if is_renewal or order != replace(last, at=order.at):
            with self._changed:
                self._order = order
                self._changed.notify_all()

    def close(self) -> bool:
        """Waits for the driver to lock it. Whether the lock has confirmed that."""
        with self._changed:
            self._closing.set()
            self._changed.notify_all()
        self._keeper.join(_STOP_SECONDS)
        if process := self._process:
            process.kill()
        return process is not None and process.returncode == 0

    def _keep_alive(self) -> None:
        while True:
            was_closing = self._closing.is_set()
            try:
                cause = self._run()
            except (OSError, msgspec.DecodeError) as error:
                cause = f"failed: {error}"
            if was_closing or cause is None:
                return
            self._deliver(BoltReport(BoltState.UNKNOWN, alarm=f"its driver {cause}."))
            self._closing.wait(_RESTART_SECONDS)

    def _run(self) -> str | None:
        """What went wrong, or None if it ended on being told to."""
        process = self._process = start(module_command("edge.interfaces.smart_lock"))
        threading.Thread(target=self._give_orders, args=(process,), daemon=True).start()
        try:
            with cast(IO[bytes], process.stdout) as reports:
                if not self._listen(reports.fileno()):
                    return "stopped answering, and is being started again"
            status = process.wait()
            return None if self._closing.is_set() and status >= 0 else f"ended with status {status}"
        finally:
            process.kill()  # the broker then sends the lock its last will, which locks it
            process.wait()
            with self._changed:
                self._changed.notify_all()

    def _listen(self, reports: int) -> bool:
        """False if the driver falls silent."""
        patience, rest = _CONNECTING_SECONDS, b""
        while select.select([reports], [], [], patience)[0]:
            if not (data := os.read(reports, 1 << 16)):
                return True
            *lines, rest = (rest + data).split(b"\n")
            for line in lines:
                report = msgspec.json.decode(line, type=BoltReport)
                patience = _SILENCE_SECONDS if report.connected else _CONNECTING_SECONDS
                self._deliver(report)
        return False

    def _give_orders(self, process: subprocess.Popen[bytes]) -> None:
        """Only ever the newest. The end of the pipe tells the driver to lock, and to stop."""
        sent: RemoteJob | BoltOrder = self._job

        def is_over() -> bool:
            return self._closing.is_set() or process.returncode is not None

        with suppress(OSError), cast(IO[bytes], process.stdin) as pipe:
            while True:
                pipe.write(to_line(sent))
                pipe.flush()
                with self._changed:
                    while self._order is sent and not is_over():
                        self._changed.wait()
                    sent = self._order
                if is_over():
                    return
