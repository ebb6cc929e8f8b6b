"""The vision process: a job and orders on standard input, reports on standard output."""

import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator

import msgspec

from edge.system.errors import BundleError, ErrorReport
from edge.system.processes import as_one_line, read_job, take_standard_output, to_line
from edge.vision.messages import Failed, Job, Loaded, Order, Proceed, Reload, Report


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the control process
    pipe = take_standard_output()
    try:
        job = read_job(Job)
        for report in _reports(job):
            pipe.write(to_line(report))
            pipe.flush()
    except Exception as error:  # noqa: BLE001 - whatever it is, control must hear of it
        pipe.write(
            to_line(
                Failed(
                    ErrorReport.of(as_one_line(error)).message,
                    of_bundle=isinstance(error, BundleError),
                )
            )
        )
        pipe.flush()
    finally:
        os._exit(0)  # an orderly exit would close the camera, which can hang for good


def _reports(job: Job) -> Iterator[Report]:
    orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
    _in_background(lambda: _follow_control(orders))

    # Imported here, so that a broken installation is reported like any other failure.
    from edge.recognition.camera.feed import open_feed
    from edge.service.camera_address import revealed_source
    from edge.vision.loop import News, VisionLoop, load_judge

    proceed = threading.Event()
    news: queue.SimpleQueue[News] = queue.SimpleQueue()

    def obey() -> None:
        try:
            for order in iter(orders.get, None):
                if isinstance(order, Proceed):
                    proceed.set()
                else:
                    news.put(load_judge(job) if isinstance(order, Reload) else order)
        except Exception as error:  # noqa: BLE001 - raised again by the watch
            news.put(error)
            proceed.set()

    judge = load_judge(job)
    yield Loaded(judge.manifest)
    watch = VisionLoop(job, judge, news)
    del judge  # a reload must be able to free it
    _in_background(obey)
    proceed.wait()
    camera, source = job.camera, revealed_source(job.source)
    feed = open_feed(source, camera.rotation, infrared=camera.infrared, exposure=watch.exposure)
    yield from watch.reports(feed)


def _follow_control(orders: queue.SimpleQueue[Order]) -> None:
    """The pipe closes however the control process ends, and this one ends with it."""
    try:
        for line in sys.stdin.buffer:
            orders.put(msgspec.json.decode(line, type=Order))
    finally:
        os._exit(0)


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()


if __name__ == "__main__":
    main()
