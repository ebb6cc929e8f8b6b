"""The door now: its status and live view, one pulse, and its modes."""

from msgspec.structs import replace

from edge.domain.door.modes import with_mode
from edge.domain.errors import LockdownError, StaleFormError
from edge.domain.live_view import View
from edge.domain.rules import Mode, Rules
from edge.domain.schedule import parse_schedule
from edge.service.context import Caller, Context
from edge.service.listings import described
from edge.service.maintenance import troubles
from edge.service.messages.base import RELEASE_SECONDS
from edge.service.messages.door import (
    GetStatus,
    GetView,
    Relock,
    Ring,
    SetHoldSchedule,
    SetMode,
    Status,
    UnlockOnce,
)
from edge.system.errors import InstallerError


def status(door: Context, caller: Caller, request: GetStatus) -> Status:
    rules = door.rules
    left = rules.hold.left(door.clock.now()) if rules.hold else 0
    held = Mode.HOLD_OPEN if left else Mode.NORMAL
    stored = Status(
        running=False,
        mode=Mode.LOCKDOWN if rules.lockdown else held,
        hold_seconds_left=left or None,
        hold_schedule=described(rules.hold_schedule),
        may_hold=door.config.may_hold,
        alarms={name.value: cause for name, cause in troubles(door).items() if cause},
        people=rules.people.listed,
        time=door.clock.time(),
        time_zone=door.time_zone,
        clock=door.clock.source,
    )
    return door.link.complete(stored)


def view(door: Context, caller: Caller, request: GetView) -> View | None:
    return door.link.view(request.after)


def unlock(door: Context, caller: Caller, request: UnlockOnce) -> None:
    door.link.unlock(str(caller.actor), caller.issued + RELEASE_SECONDS)


def relock(door: Context, caller: Caller, request: Relock) -> None:
    door.link.relock()
    door.note(caller.actor, "asked for the smart lock to be locked")


def ring(door: Context, caller: Caller, request: Ring) -> None:
    door.link.ring(caller.issued + RELEASE_SECONDS)


def set_mode(door: Context, caller: Caller, request: SetMode) -> None:
    mode, minutes = request.mode, request.minutes

    def apply(rules: Rules) -> Rules:
        if mode is Mode.HOLD_OPEN:
            _check_lock_may_be_held(door)
        may_end_lockdown = mode is Mode.NORMAL and request.may_end_lockdown
        if rules.lockdown and mode is not Mode.LOCKDOWN and not may_end_lockdown:
            raise LockdownError
        door.link.catch_up()
        door.freshness.admit_mode(request, caller.issued, in_lockdown=rules.lockdown)
        return with_mode(rules, mode, 60 * minutes, door.clock.now())

    span = f" for {minutes:g} minutes" if mode is Mode.HOLD_OPEN else ""
    door.commit(caller.actor, f"mode {mode}{span}", apply)


def set_hold_schedule(door: Context, caller: Caller, request: SetHoldSchedule) -> None:
    hours = parse_schedule(request.schedule) if request.schedule else None
    if hours:
        _check_lock_may_be_held(door)

    def apply(rules: Rules) -> Rules:
        if request.seen not in (None, described(rules.hold_schedule) or ""):
            raise StaleFormError("the schedule")
        version = rules.next_version
        return replace(rules, hold_schedule=hours, schedule_off_until=0.0, calendar_version=version)

    door.commit(caller.actor, f"hold-open schedule {described(hours) or 'cleared'}", apply)


def _check_lock_may_be_held(door: Context) -> None:
    if not door.config.may_hold:
        raise InstallerError(
            "a strike that is held open can overheat.",
            "If its maker rates it for continuous duty, set `continuous_duty = true` under [lock] "
            "in door.toml.",
        )
