"""Locking the door after the daemon was killed: a Pi goes on driving a dead process's outputs.

`python -m edge.control.failsafe STATE_DIR` needs neither door.toml nor a bundle.
"""

import argparse
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from edge.hardware.pins import Driver, Header, PinError, real_header
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.private import write_private
from edge.system.settings.config import Wiring

RECORD = "relay.json"


class RelayRecord:
    """Tells the failsafe the relay's pin and polarity, from `write` until `close`."""

    def __init__(self, wiring: Wiring, runtime: Path) -> None:
        self._wiring = wiring
        self._path = runtime / RECORD
        self._lock = threading.Lock()
        self._closed = False

    def write(self) -> None:
        with self._lock:
            if self._closed:
                return
            try:
                with write_private(self._path) as file:
                    file.write(msgspec.json.encode(self._wiring))
            except OSError as error:
                self._remove()  # an older one may be of another wiring
                raise PinError(
                    f"cannot write {self._path}: {error.strerror}, so the failsafe could not lock "
                    "the door after a crash. Check the free space, and that the disk is writable."
                ) from error

    def close(self) -> None:
        """Left behind, the record would open the door once it is rewired the other way round."""
        with self._lock:
            self._closed = True
            self._remove()

    def _remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()


@contextmanager
def recorded_relay(header: Header, wiring: Wiring, runtime: Path) -> Iterator[Driver]:
    """The relay, with a record of it for as long as a kill could leave it on."""
    with closing(RelayRecord(wiring, runtime)) as record:
        record.write()
        relay = header.output(wiring)
        try:
            yield relay
        finally:
            relay.set(False)


def lock_from_record(runtime: Path) -> None:
    record = runtime / RECORD
    try:
        wiring = msgspec.json.decode(record.read_bytes(), type=Wiring)
    except FileNotFoundError:
        return
    except msgspec.DecodeError as error:
        raise PinError(f"{record} is damaged: {error}. Start the door to lock it.") from error
    with real_header() as header:
        header.output(wiring)
        with suppress(OSError):  # the door is locked, even if the disk is read-only
            record.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description="Lock a door whose daemon was killed.")
    parser.add_argument("state", type=Path, help="the daemon's state directory")
    state = parser.parse_args().state.absolute()
    if not state.is_dir():
        parser.error(f"there is no directory {state}")
    try:
        lock_from_record(Places.of(state).runtime)
    except (FacelatchError, OSError) as error:
        sys.exit(f"facelatch: {error}")


if __name__ == "__main__":
    main()
