"""Imports the program once, and forks for each run of it. `preloaded.py` is its client.

It imports nothing of the project's by itself, so it serves the released program too.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import socket
import sys
from typing import Any

_LONGEST_JOB = 1 << 18
status: int | None = None


def wait_for_job(client: socket.socket) -> Any:
    """Returns only in a child, which has the job's standard streams."""
    while True:
        job, streams, _, _ = socket.recv_fds(client, _LONGEST_JOB, 3)
        if not job:
            sys.exit()
        if (child := os.fork()) == 0:
            client.close()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            return json.loads(job)
        for stream in streams:
            os.close(stream)
        client.send(b"%d" % child)
        client.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def leave_without_teardown() -> None:
    """Freeing all that was imported would take longer than most commands do."""
    if status is not None:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


if __name__ == "__main__":
    atexit.register(leave_without_teardown)  # first, so that it runs after every other handler
    _, descriptor, *modules = sys.argv
    for module in modules:
        importlib.import_module(module)
    gc.freeze()  # or each child's collections would copy every page
    job = wait_for_job(socket.socket(fileno=int(descriptor)))
    os.chdir(job["cwd"])
    sys.argv[1:] = job["arguments"]
    exec(job["prelude"], {})
    try:
        runpy.run_module("edge", run_name="__main__", alter_sys=True)
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else int(end.code is not None)
        raise
