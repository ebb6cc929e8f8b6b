"""Orders on standard input and their outcomes on standard output, each on a thread of its own."""

import os
import sys
import threading
from typing import IO

import msgspec

from edge.interfaces.notifications import webhook
from edge.service.messages.sending import (
    CallWebhook,
    CheckAddress,
    Job,
    Order,
    Outcome,
    SendMessage,
)
from edge.service.sender import DeliveryError
from edge.system.heap import die_first_if_memory_runs_out
from edge.system.processes import take_standard_output, to_line

_NICENESS = 10  # whoever is at the door comes first


def main() -> None:
    os.nice(_NICENESS)
    die_first_if_memory_runs_out()
    pipe = take_standard_output()
    for line in sys.stdin.buffer:  # the pipe closes however the control process ends
        order = msgspec.json.decode(line, type=Order)
        threading.Thread(target=_answer, args=(order, pipe), daemon=True).start()
    os._exit(0)


def _answer(order: Order, pipe: IO[bytes]) -> None:
    try:
        outcome = Outcome(order.number, _carry_out(order.job))
    except DeliveryError as error:
        outcome = Outcome(order.number, failure=str(error))
    except Exception as error:  # noqa: BLE001 - its text could quote the address
        outcome = Outcome(order.number, failure=f"stopped by an unexpected {type(error).__name__}.")
    os.write(pipe.fileno(), to_line(outcome))


def _carry_out(job: Job) -> str:
    if isinstance(job, CallWebhook):
        return webhook.call(job)
    if isinstance(job, CheckAddress) and job.webhook:
        return webhook.check(job.address)
    from edge.interfaces.notifications import messaging  # a webhook need not load Apprise

    return messaging.send(job) if isinstance(job, SendMessage) else messaging.check(job.address)


if __name__ == "__main__":
    main()
