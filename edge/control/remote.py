"""Keeping the process for the page, MQTT and the site alive. The door never waits for it."""

import threading
import time
from collections.abc import Callable
from typing import IO, cast

import msgspec

from edge.control.remote_messages import Condition, RemoteJob
from edge.domain.door.alarms import Trouble
from edge.system.processes import module_command, start, to_line

_RESTART_SECONDS = 2.0
_SITE_SECONDS = 0.5


def start_remote(
    job: RemoteJob, alarm: Callable[[Trouble, str | None], None], has_site: Callable[[], bool]
) -> None:
    """The process ends by itself when this one does. A site can come at any time."""
    wanted = {Trouble.PAGE: job.config.web, Trouble.MQTT: job.config.mqtt}
    parts = [trouble for trouble, settings in wanted.items() if settings]

    def keep_alive() -> None:
        while True:
            try:
                cause = f"its process ended with status {_run(job, alarm)}"
            except (OSError, msgspec.DecodeError) as error:
                cause = f"its process failed: {error}"
            for trouble in parts:
                alarm(trouble, cause)
            time.sleep(_RESTART_SECONDS)

    def await_site() -> None:
        while not has_site():
            time.sleep(_SITE_SECONDS)
        parts.append(Trouble.SITE)
        if len(parts) == 1:
            keep_alive()

    if parts:
        threading.Thread(target=keep_alive, name="remote", daemon=True).start()
    threading.Thread(target=await_site, name="site", daemon=True).start()


def _run(job: RemoteJob, alarm: Callable[[Trouble, str | None], None]) -> int:
    with start(module_command("edge.interfaces.remote")) as process:
        orders = cast(IO[bytes], process.stdin)
        orders.write(to_line(job))
        orders.flush()
        for line in cast(IO[bytes], process.stdout):
            condition = msgspec.json.decode(line, type=Condition)
            alarm(condition.trouble, condition.cause)
    return process.returncode
