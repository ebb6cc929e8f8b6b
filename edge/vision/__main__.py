"""The vision process: a job on standard input, reports on standard output."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import msgspec

from edge.errors import FacelatchError
from edge.vision.messages import PROCEED, Failed, Job, Loaded, Report, to_line


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the control process
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a native library prints must not land among the reports
    try:
        job = msgspec.json.decode(sys.stdin.buffer.readline(), type=Job)
        for report in _reports(job):
            pipe.write(to_line(report))
            pipe.flush()
    except Exception as error:  # noqa: BLE001 - whatever it is, control must hear of it
        pipe.write(to_line(Failed(_cause(error))))
        pipe.flush()
    finally:
        os._exit(0)  # an orderly exit would close the camera, which can hang for good


def _reports(job: Job) -> Iterator[Report]:
    proceed = threading.Event()
    threading.Thread(target=_follow_control, args=(proceed,), daemon=True).start()

    # Imported here, so that a broken installation is reported like any other failure.
    from edge.bundle.contents import load_bundle
    from edge.camera.feed import open_feed
    from edge.vision.watch import watch
    from edge.visit.judge import Judge
    from edge.visit.watcher import Watcher

    bundle = load_bundle(Path(os.fsdecode(job.encoded_bundle_path)))
    watcher = Watcher(Judge(bundle, job.faces))
    yield Loaded(bundle.manifest)
    proceed.wait()
    yield from watch(open_feed(job.source, job.rotation), watcher)


def _follow_control(proceed: threading.Event) -> None:
    """The pipe closes however the control process ends, and this one ends with it."""
    for line in sys.stdin.buffer:
        if line == PROCEED:
            proceed.set()
    os._exit(0)


def _cause(error: Exception) -> str:
    text = str(error) if isinstance(error, FacelatchError) else f"{type(error).__name__}: {error}"
    # A file name that is not UTF-8 cannot go into JSON as it is.
    return " ".join(text.split()).encode(errors="backslashreplace").decode()


if __name__ == "__main__":
    main()
