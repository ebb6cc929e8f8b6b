"""The clock and the holidays."""

from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from edge.domain.dates import parse_date, parse_instant
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.messages.door import EditHolidays, Holidays, SetClock, TrustClock
from edge.store.journal import JournalError
from edge.system.errors import FacelatchError
from edge.system.moment import OwnerTime

_MOST_HOLIDAYS = 5000


def trust_clock(door: Context, caller: Caller, request: TrustClock) -> None:
    _adopt(door, caller, door.clock.owner_time(), "clock confirmed")


def set_clock(door: Context, caller: Caller, request: SetClock) -> None:
    clock, time = door.clock, request.time
    given = clock.owner_time(parse_instant(time, clock.zone) if isinstance(time, str) else time)
    was = datetime.fromtimestamp(clock.time(), clock.zone)
    _adopt(door, caller, given, f"clock set; it read {was:%Y-%m-%d %H:%M:%S}")


def edit_holidays(door: Context, caller: Caller, request: EditHolidays) -> Holidays:
    added, removed = (set(map(parse_date, days)) for days in (request.add, request.remove))

    def apply(rules: Rules) -> Rules:
        if missing := removed - rules.holidays:
            raise FacelatchError(f"{min(missing)} is not among the holidays.")
        if len(rules.holidays | added) > _MOST_HOLIDAYS:
            raise FacelatchError(f"a door keeps at most {_MOST_HOLIDAYS:,} holidays.")
        holidays = (rules.holidays | added) - removed
        return replace(rules, holidays=holidays, calendar_version=rules.next_version)

    if added or removed:
        signed = [f"{sign}{day}" for sign, days in (("+", added), ("-", removed)) for day in days]
        door.commit(caller.actor, "holidays " + " ".join(sorted(signed)), apply)
    return sorted(door.rules.holidays)


def _adopt(door: Context, caller: Caller, given: OwnerTime, action: str) -> None:
    def apply(rules: Rules) -> Rules:
        door.clock.adopt(given)
        with suppress(JournalError):  # here, because a stopped door gets no maintenance afterwards
            door.retention.note_unverified(door.clock.time())
        return replace(rules, owner_time=given)

    door.commit(caller.actor, action, apply)
