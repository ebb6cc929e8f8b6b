"""The remote process: a job on standard input, and its alarms on standard output."""

import importlib
import os
import signal
import sys
import threading
import time
from typing import IO

from edge.control.remote_messages import Condition, RemoteJob
from edge.domain.door.alarms import Trouble
from edge.system.errors import FacelatchError
from edge.system.heap import die_first_if_memory_runs_out
from edge.system.processes import read_job, take_standard_output, to_line

_RETRY_SECONDS = 5
_SITE_SECONDS = 0.5
_NICENESS = 10  # whoever is at the door comes first


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the control process
    os.nice(_NICENESS)
    die_first_if_memory_runs_out()
    pipe, job = take_standard_output(), read_job(RemoteJob)
    for wanted, trouble, module in (
        (job.config.web, Trouble.PAGE, "edge.interfaces.web.server"),
        (job.config.mqtt, Trouble.MQTT, "edge.interfaces.mqtt.bridge"),
    ):
        if wanted:
            threading.Thread(target=_keep, args=(module, job, trouble, pipe), daemon=True).start()
    threading.Thread(target=_keep_site, args=(job, pipe), daemon=True).start()
    sys.stdin.buffer.read()  # the pipe closes however the control process ends
    os._exit(0)


def _keep_site(job: RemoteJob, pipe: IO[bytes]) -> None:
    while not job.places.site_marker.exists():
        time.sleep(_SITE_SECONDS)
    _keep("edge.interfaces.site.service", job, Trouble.SITE, pipe)


def _keep(module: str, job: RemoteJob, trouble: Trouble, pipe: IO[bytes]) -> None:
    """Each part has `serve(job, report)`, and fails without taking the other along."""

    def report(cause: str | None) -> None:
        text = cause and cause.encode(errors="backslashreplace").decode()
        os.write(pipe.fileno(), to_line(Condition(trouble, text)))

    while True:
        try:
            importlib.import_module(module).serve(job, report)
        except (FacelatchError, OSError, ImportError) as error:
            report(str(error))
        except Exception as error:  # noqa: BLE001 - its text could quote a password
            report(f"stopped by an unexpected {type(error).__name__}")
        time.sleep(_RETRY_SECONDS)


if __name__ == "__main__":
    main()
