"""What an owner does to a site: create it, invite and remove doors, unlock and lock down."""

import secrets
import time
from collections.abc import Callable

from msgspec.structs import replace

from edge.domain.errors import NotRunningError, UntimelyError
from edge.domain.imports.review import APPROVE_ALL
from edge.domain.names import folded
from edge.domain.rules import Mode, Rules
from edge.domain.site import hub_edits
from edge.domain.site.hub_edits import find_door, hub_of
from edge.domain.site_records import Hub, SiteDoor
from edge.service import imports, modes
from edge.service.context import Caller, Context
from edge.service.gallery import face_ids_by_label
from edge.service.live_rules import UnsavedError
from edge.service.messages.door import GetStatus, SetMode, UnlockOnce
from edge.service.messages.site import (
    ApproveHeld,
    CreateSite,
    DoorInvitation,
    InviteDoor,
    LockDownDoors,
    RemoveDoor,
    SetStaleLimit,
    UnlockDoor,
)
from edge.service.site_codes import encode_invitation
from edge.service.site_watch import UnlockOrder
from edge.store.broker_files import write_broker_files
from edge.system.errors import FacelatchError

_CLAIM_SECONDS = 2.0
_ANSWER_SECONDS = 4.0


def create(door: Context, caller: Caller, request: CreateSite) -> None:
    hub = Hub(hub_edits.door_name(request.name), request.listen, request.address, request.keys)

    def apply(rules: Rules) -> Rules:
        if rules.hub or rules.membership:
            raise FacelatchError("this door belongs to a site already.")
        if rules.lost:
            raise FacelatchError("the access rules are damaged. Restore a backup first.")
        return replace(rules, hub=hub)

    with door.gallery.lock:
        apply(door.rules)
        if labels := door.gallery.labels():  # or their templates would travel with the model
            faces = face_ids_by_label(labels, door.gallery.portraits.face_ids())
            source = imports.Import(
                "site created", lambda r, _: apply(r), door.places.bundle, faces
            )
            imports.take_in(door, caller.actor, source, APPROVE_ALL)
        else:
            door.commit(caller.actor, "site created", apply)
    write_broker_files(door.places.state, hub)


def invite(door: Context, caller: Caller, request: InviteDoor) -> DoorInvitation:
    expires = door.clock.time() + 3600 * request.hours
    invited = SiteDoor(
        secrets.token_hex(8),
        hub_edits.door_name(request.name),
        secrets.token_bytes(32),
        secrets.token_hex(16),
        request.everyone,
        expires,
    )
    action = f"door {invited.name} invited{' for everyone' if request.everyone else ''}"
    rules = door.commit(caller.actor, action, lambda rules: hub_edits.invited(rules, invited))
    return DoorInvitation(encode_invitation(hub_of(rules), invited), expires)


def remove(door: Context, caller: Caller, request: RemoveDoor) -> None:
    gone = find_door(hub_of(door.rules), request.name)
    door.commit(
        caller.actor,
        f"door {gone.name} removed",
        lambda rules: hub_edits.without_doors(rules, [gone.id]),
    )


def set_stale_limit(door: Context, caller: Caller, request: SetStaleLimit) -> None:
    seconds = request.hours and 3600 * request.hours
    action = f"doors go on alone for {f'{request.hours:g} hours' if seconds else 'ever'}"
    door.commit(
        caller.actor, action, lambda r: replace(r, hub=replace(hub_of(r), stale_seconds=seconds))
    )


def approve_held(door: Context, caller: Caller, request: ApproveHeld) -> None:
    target = find_door(hub_of(door.rules), request.name)
    action = f"held changes approved for {target.name}"
    _change_doors(door, caller, action, target.id, lambda d: replace(d, approval=request.approval))


def lock_down(door: Context, caller: Caller, request: LockDownDoors) -> None:
    hub = hub_of(door.rules)
    is_own = request.name is not None and folded(request.name) == folded(hub.name)
    target = None if is_own or request.name is None else find_door(hub, request.name)
    failure = None
    if not is_own:
        door.freshness.admit_order(caller.issued, secures=request.on)
        # By chance, so that it is unlike any order of a hub that this one was restored from.
        order = 1 + secrets.randbits(48) if request.on else 0
        where = target.name if target else "all doors"
        action = f"lockdown {'of' if request.on else 'ended at'} {where}"
        try:
            chosen = target.id if target else None
            _change_doors(door, caller, action, chosen, lambda each: replace(each, lockdown=order))
        except UnsavedError as error:  # it is in force, and the hub's own door must follow
            failure = error
    if target is None and (request.on or door.rules.lockdown):
        modes.set_mode(door, caller, SetMode(Mode.LOCKDOWN if request.on else Mode.NORMAL))
    if failure:
        raise failure


def unlock(door: Context, caller: Caller, request: UnlockDoor) -> None:
    """The order waits here until the door asks for it, and lapses in two seconds."""
    hub, watch = hub_of(door.rules), door.site
    if folded(request.name) == folded(hub.name):
        return modes.unlock(door, caller, UnlockOnce())
    target = find_door(hub, request.name)
    if not modes.status(door, caller, GetStatus()).running:
        raise NotRunningError
    if (deadline := caller.issued + _CLAIM_SECONDS) < time.monotonic():
        raise UntimelyError
    order = UnlockOrder(str(caller.actor), deadline)
    with watch.changed:
        watch.unlocks[target.id] = order
        watch.changed.notify_all()
        if not watch.changed.wait_for(lambda: order.claimed, deadline - time.monotonic()):
            order.deadline = 0
            raise FacelatchError(f"{target.name} did not answer, and stays locked.")
    try:
        failure = order.failure.result(_ANSWER_SECONDS)
    except TimeoutError:
        raise FacelatchError(f"{target.name} has not said whether it opened.") from None
    if failure:
        raise FacelatchError(f"{target.name}: {failure}")
    return None


def _change_doors(
    door: Context,
    caller: Caller,
    action: str,
    door_id: str | None,
    change: Callable[[SiteDoor], SiteDoor],
) -> None:
    def apply(rules: Rules) -> Rules:
        hub = hub_of(rules)
        doors = [find_door(hub, door_id)] if door_id else hub.doors.values()
        return hub_edits.with_doors(rules, map(change, doors))

    door.commit(caller.actor, action, apply)
