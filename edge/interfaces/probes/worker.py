"""The child process that carries out one of `requests`."""

import os
import time
from contextlib import suppress

from edge.interfaces.probes.requests import Film, LoadPicamera, Probe, ReadSwitches, TimePipeline
from edge.system.errors import FacelatchError
from edge.system.heap import die_first_if_memory_runs_out
from edge.system.processes import serve_one
from edge.system.settings.config import Config

_SETTLE_SECONDS = 0.05  # a pull-up needs a moment to charge a long cable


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
    die_first_if_memory_runs_out()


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
    serve_one(Probe, _carry_out)
