"""The one way into the service: each request, with its caller, goes to one function."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any

import msgspec

from edge.domain.changes import Actor
from edge.domain.errors import UntimelyError
from edge.service import backups, bundles, enrolment, history, messages, modes, people, timekeeping
from edge.service.context import Caller, Context
from edge.service.freshness import lifetime
from edge.system.errors import Answer, ErrorReport, FacelatchError

FUNCTIONS: dict[type, Callable[[Context, Caller, Any], object]] = {
    messages.GetStatus: modes.status,
    messages.GetView: modes.view,
    messages.UnlockOnce: modes.unlock,
    messages.SetMode: modes.set_mode,
    messages.SetHoldSchedule: modes.set_hold_schedule,
    messages.TrustClock: timekeeping.trust_clock,
    messages.SetClock: timekeeping.set_clock,
    messages.EditHolidays: timekeeping.edit_holidays,
    messages.ListPeople: people.list_people,
    messages.EditPerson: people.edit_person,
    messages.Rename: people.rename,
    messages.SetStanding: people.set_standing,
    messages.Forget: people.forget,
    messages.AddFace: enrolment.add_face,
    messages.GetPortraits: enrolment.portraits,
    messages.StartCapture: enrolment.start_capture,
    messages.GetCapture: enrolment.capture,
    messages.ReadLog: history.read_log,
    messages.ReadChanges: history.read_changes,
    messages.GetEvents: history.events,
    messages.Note: history.note,
    messages.Install: bundles.install,
    messages.WriteBackup: backups.back_up,
    messages.Restore: backups.restore,
}


def carry_out(door: Context, caller: Caller, request: messages.Request) -> object:
    try:
        if seconds := lifetime(request):
            door.link.catch_up()
            door.freshness.admit(request, caller.issued, seconds)
        return FUNCTIONS[type(request)](door, caller, request)
    except UntimelyError as error:
        door.note(caller.actor, f"command ignored: it arrived {error.how}")
        raise


def answer(door: Context, line: bytes, file: IO[bytes] | None, user: str) -> Iterable[bytes]:
    """One line of JSON for another: an `Answer`, in pieces. `user` is the system's word for who
    sent it."""
    try:
        envelope = msgspec.json.decode(line, type=messages.Envelope)
        issued = time.monotonic() if envelope.issued is None else envelope.issued
        result = carry_out(
            door, Caller(Actor(user, envelope.through), issued, file), envelope.request
        )
    except (FacelatchError, OSError, msgspec.DecodeError) as error:
        return [msgspec.json.encode(Answer(error=ErrorReport.of(error))), b"\n"]
    return chain([b'{"result":'], _pieces(result), [b"}\n"])


def _pieces(value: object) -> Iterator[bytes]:
    """A list is encoded and freed item by item. Done at once, either would hold the GIL, and with
    it the relay."""
    if isinstance(value, list) and value:
        value.reverse()
        for place in range(len(value)):
            yield (b"," if place else b"[") + msgspec.json.encode(value.pop())
        yield b"]"
    elif isinstance(value, msgspec.Struct) and not value.__struct_config__.tag:
        for place, (key, field) in enumerate(msgspec.structs.asdict(value).items()):
            yield b'%s"%s":' % (b"," if place else b"{", key.encode())
            yield from _pieces(field)
        yield b"}"
    else:
        yield msgspec.json.encode(value)
