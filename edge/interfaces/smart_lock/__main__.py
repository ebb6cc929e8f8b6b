"""A job and then orders on standard input, and reports on standard output."""

import sys

from edge.control.remote_messages import RemoteJob
from edge.interfaces.smart_lock.pipes import Pipes
from edge.interfaces.smart_lock.process import LockProcess
from edge.system.processes import read_job, take_standard_output


def main() -> None:
    reports, job = take_standard_output(), read_job(RemoteJob)
    if (mqtt := job.config.mqtt) and (lock := job.config.smart_lock):
        LockProcess(job.places, mqtt, lock, Pipes(sys.stdin.buffer, reports)).run()


if __name__ == "__main__":
    main()
