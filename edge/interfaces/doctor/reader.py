"""The OSDP reader: from a running door's status, or else tried here."""

from collections.abc import Iterator

from edge.domain.door.alarms import Trouble
from edge.hardware.osdp.messages import NO_LIBRARY
from edge.interfaces.doctor.check import Check, failure
from edge.interfaces.doctor.door_state import DoorState
from edge.store.reader_key import ReaderKey
from edge.system.errors import FacelatchError
from edge.system.settings.osdp import OsdpSettings

_REMEDY = "Check the reader, and [osdp] in door.toml."


def check_reader(door: DoorState) -> Iterator[Check]:
    settings = door.config.osdp if door.config else None
    causes = list(filter(None, map(door.alarm, (Trouble.READER_TAMPER, Trouble.READER))))
    if causes:
        yield from (failure("reader", cause, _REMEDY) for cause in causes)
    elif settings and door.status:
        yield Check("reader", "ok", "the door reports no trouble with it.")
    elif settings and door.in_use:
        yield Check(
            "reader", "warn", "not checked: a door may be using it.", "See the `door` line."
        )
    elif settings:
        try:
            _try(settings, ReaderKey(door.places.state).load())
            yield Check("reader", "ok", "it answers over Secure Channel.")
        except FacelatchError as error:
            yield failure("reader", error, _REMEDY)


def _try(settings: OsdpSettings, key: bytes) -> None:
    try:
        from edge.hardware.osdp.session import try_key
    except ImportError:
        raise FacelatchError(NO_LIBRARY) from None
    try_key(settings, key)
