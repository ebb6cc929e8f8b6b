"""Locking the door after the daemon was killed: a Pi goes on driving a dead process's outputs.

`python -m edge.control.failsafe STATE_DIR` needs neither door.toml nor a bundle.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from edge.config import Wiring
from edge.control.relay import Relay, RelayError, real_relay
from edge.errors import FacelatchError
from edge.private import write_private

RECORD = "relay.json"


@contextmanager
def recorded_relay(wiring: Wiring, state: Path) -> Iterator[Relay]:
    """The real relay, with a record of it for as long as a kill could leave it on."""
    with write_private(state / RECORD) as file:
        file.write(msgspec.json.encode(wiring))
    with real_relay(wiring) as relay:
        try:
            yield relay
        finally:
            relay.off()
            # Left behind, the record would open the door once it is rewired the other way round.
            (state / RECORD).unlink(missing_ok=True)


def lock_from_record(state: Path) -> None:
    record = state / RECORD
    try:
        wiring = msgspec.json.decode(record.read_bytes(), type=Wiring)
    except FileNotFoundError:
        return
    except msgspec.DecodeError as error:
        raise RelayError(f"{record} is damaged: {error}. Start the door to lock it.") from error
    with real_relay(wiring):
        record.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description="Lock a door whose daemon was killed.")
    parser.add_argument("state", type=Path, help="the daemon's state directory")
    state = parser.parse_args().state.absolute()
    if not state.is_dir():
        parser.error(f"there is no directory {state}")
    try:
        lock_from_record(state)
    except (FacelatchError, OSError) as error:
        sys.exit(f"facelatch: {error}")


if __name__ == "__main__":
    main()
