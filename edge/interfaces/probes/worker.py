"""The process behind `probes`: one request on standard input, one answer on standard output."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.interfaces.probes.requests import Film, LoadPicamera, Probe, ReadSwitches, TimePipeline
from edge.service.messages import Answer
from edge.system.errors import FacelatchError
from edge.system.settings.config import Config

_SETTLE_SECONDS = 0.05  # a pull-up needs a moment to charge a long cable


def main() -> None:
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a native library prints must not land in the answer
    try:
        result = _carry_out(msgspec.json.decode(sys.stdin.buffer.read(), type=Probe))
        answer = Answer(msgspec.Raw(msgspec.json.encode(result)))
    except Exception as error:  # noqa: BLE001 - whatever it is, it is the finding
        kind = "" if isinstance(error, FacelatchError) else f"{type(error).__name__}: "
        cause = " ".join(f"{kind}{error}".split())
        answer = Answer(error=cause.encode(errors="backslashreplace").decode())
    pipe.write(msgspec.json.encode(answer))
    pipe.flush()
    os._exit(0)  # an orderly exit would close the camera, which can hang for good


def _carry_out(request: Probe) -> object:
    match request:
        case Film():
            from edge.interfaces.probes.filming import film

            return film(request)
        case TimePipeline():
            _give_way_to_the_door()
            from edge.interfaces.probes.timing import time_pipeline

            return time_pipeline(request)
        case ReadSwitches():
            return _active_switches(request.config)
        case LoadPicamera():
            _give_way_to_the_door()
            return _load_picamera()


def _give_way_to_the_door() -> None:
    with suppress(OSError, AttributeError):
        os.nice(19)
        Path("/proc/self/oom_score_adj").write_text("1000")


def _active_switches(config: Config) -> list[str]:
    from edge.hardware.pins import real_header

    with real_header() as header:
        readers = {name: header.switch(switch) for name, switch in config.switches().items()}
        time.sleep(_SETTLE_SECONDS)
        return [name for name, is_active in readers.items() if is_active()]


def _load_picamera() -> str:
    import numpy

    try:
        import picamera2  # noqa: F401
    except (ImportError, ValueError) as error:
        mismatch = "numpy" in str(error).lower()
        cause = f"was built for another NumPy than {numpy.__version__}" if mismatch else "fails"
        raise FacelatchError(f"picamera2 {cause} ({error}).") from error
    return numpy.__version__


if __name__ == "__main__":
    main()
