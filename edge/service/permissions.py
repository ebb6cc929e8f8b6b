"""Whether a caller may make a request. Whoever opens the control socket for themselves may."""

from edge.domain.accounts import AccountKind, proven
from edge.domain.errors import NotSignedInError, ReleaseForbiddenError, RoleTooLowError
from edge.domain.rules import Mode, Rules
from edge.domain.schedule import HOLIDAY
from edge.service.accounts import accounts_of
from edge.service.context import Caller, Context
from edge.service.messages.accounts import (
    AddAdministrator,
    AddToken,
    EditAdministrator,
    ResetOwnerPassword,
)
from edge.service.messages.base import Request
from edge.service.messages.door import (
    EditHolidays,
    SetClock,
    SetHoldSchedule,
    SetMode,
    TrustClock,
    UnlockOnce,
)
from edge.service.messages.imports import Restore
from edge.service.messages.site import UnlockDoor


def authorise(door: Context, caller: Caller, request: Request) -> Caller:
    """By the account as it is now. Returns the caller under that account's name."""
    if caller.proof is None:
        return caller
    account, needed = proven(accounts_of(door), caller.proof), request.role_needed
    if account is None:
        if needed is None:
            return caller._replace(actor=caller.actor.named("guest"))
        raise NotSignedInError
    if request.is_local:
        raise NotSignedInError
    if needed and not account.role.includes(needed):
        raise RoleTooLowError(account.role.value, needed.value)
    is_token = account.kind is AccountKind.TOKEN
    if is_token and not account.may_unlock and _leads_to_release(request, door.rules):
        raise ReleaseForbiddenError
    return caller._replace(actor=caller.actor.named(account.name), account=account)


def _leads_to_release(request: Request, rules: Rules) -> bool:
    """It releases the door, moves the hours in which it is held open, or gives that power."""
    held = rules.hold_schedule or ()
    match request:
        case UnlockOnce() | UnlockDoor() | Restore():
            return True
        case SetMode():
            return request.mode is Mode.HOLD_OPEN
        case SetHoldSchedule():
            return bool(request.schedule)
        case EditHolidays():
            on_holidays = any(HOLIDAY in window.days for window in held)
            return bool((held and request.remove) or (on_holidays and request.add))
        case SetClock() | TrustClock():
            return bool(held)
        case AddToken():
            return request.may_unlock
        case AddAdministrator() | EditAdministrator() | ResetOwnerPassword():
            return True  # an administrator can unlock from the page
    return False
