"""Encryption at rest: that the key can be had, and that nothing undoes it."""

from collections.abc import Iterator
from pathlib import Path

from edge.domain.door.alarms import Trouble
from edge.interfaces.doctor.check import Check, failure, needs_sudo
from edge.interfaces.doctor.door_state import DoorState
from edge.system.at_rest.cipher import KeyMissingError
from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.record import Record, Stage, fetch_key, read_record
from edge.system.at_rest.settings import is_converted

_NAME = "encryption"
_GIVE_KEY = "Give the door its key."
_RUN_ON = "Run: sudo facelatch encryption on"


def check_encryption(door: DoorState) -> Iterator[Check]:
    """It comes before the checks that need the key, and leaves them the key if it can be had."""
    state = door.places.state
    if cause := door.alarm(Trouble.KEY):
        yield failure(_NAME, cause, _GIVE_KEY)
        return
    if door.state_is_closed:
        yield needs_sudo(_NAME)
        return
    try:
        record = read_record(state)
        fetch_key(state)
    except KeyMissingError as error:
        if door.status:
            remedy = "Faces will stop at the next start, until the key is back."
            yield Check(_NAME, "warn", f"the door has its key in memory, but {error}", remedy)
        else:
            yield failure(_NAME, error, _GIVE_KEY)
        return
    if record is None:
        yield Check(_NAME, "ok", "off. For a card that may be stolen: facelatch manual encryption")
        return
    yield _judge(door, record)
    if swap := _swap_on_disk(door.host.path(Path("/proc/swaps"))):
        finding = f"the key and faces in memory can be written to {', '.join(swap)}."
        yield Check("swap", "warn", finding, "Turn it off. See: facelatch manual encryption")


def _judge(door: DoorState, record: Record) -> Check:
    if record.stage is Stage.ENCRYPTING:
        return Check(_NAME, "fail", "encrypting the files is unfinished.", _RUN_ON)
    if record.stage is Stage.DECRYPTING:
        remedy = "Run: sudo facelatch encryption off"
        return Check(_NAME, "fail", "decrypting the files is unfinished.", remedy)
    if door.config and not is_converted(door.places.config, FolderCipher(door.places.state)):
        finding = f"the passwords in {door.places.config} have changed since they were encrypted."
        return Check(_NAME, "fail", finding, _RUN_ON)
    return Check(_NAME, "ok", f"on, with {record.source}.")


def _swap_on_disk(listing: Path) -> list[str]:
    lines = listing.read_text(errors="replace").splitlines()[1:] if listing.exists() else []
    devices = [Path(line.split()[0]) for line in lines]
    return [str(device) for device in devices if not _stays_in_memory(device)]


def _stays_in_memory(device: Path) -> bool:
    """zram does, unless it has a device to write idle pages back to."""
    backing = Path("/sys/block", device.name, "backing_dev")
    has_backing = backing.exists() and backing.read_text().strip() != "none"
    return device.name.startswith("zram") and not has_backing
