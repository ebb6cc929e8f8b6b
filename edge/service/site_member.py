"""A site's door takes in its hub's roster, faces and model."""

from contextlib import suppress

import msgspec

from edge.domain.changes import Actor
from edge.domain.door.alarms import Trouble
from edge.domain.people import Person
from edge.domain.site import update
from edge.recognition.bundle.archive import read_manifest
from edge.service.context import Caller, Context
from edge.service.face_jobs import MODEL_FILE
from edge.service.live_rules import UnsavedError
from edge.service.messages.site_link import (
    AdoptFaces,
    ApplyRoster,
    GetSiteRole,
    RenewLease,
    SiteRole,
)
from edge.system.errors import FacelatchError
from edge.system.private import scratch_place

_HUB = Actor("the hub")
_LONGEST_BETWEEN_RENEWALS = 3600.0


def site_role(door: Context, caller: Caller, request: GetSiteRole) -> SiteRole:
    rules = door.rules
    return SiteRole(rules.hub is not None, rules.membership)


def apply_roster(door: Context, caller: Caller, request: ApplyRoster) -> None:
    index = msgspec.json.decode(caller.file.readline(), type=update.RosterIndex)
    records = list(map(msgspec.json.Decoder(Person | str).decode, caller.file))
    if len(records) != request.records:
        raise FacelatchError("the roster was cut short.")
    before = door.rules
    try:
        rules = door.live.change(
            _HUB,
            "roster from the hub",
            lambda rules: update.updated(
                rules, request.manifest, index, request.shards, records, door.clock.now()
            ),
        )
    except UnsavedError as error:  # it is in force all the same
        door.link.alarm(Trouble.RULES, str(error))
        return
    if rules.lockdown != before.lockdown:
        door.note(_HUB, "lockdown" if rules.lockdown else "lockdown ended")


def adopt_faces(door: Context, caller: Caller, request: AdoptFaces) -> None:
    """Templates go first, then the model. Cut short, the door knows fewer faces, and never more."""
    draft = (place := scratch_place(door.places.state)) / request.folder
    if draft.parent != place or door.rules.membership is None:
        raise FacelatchError("those faces are not from this door's hub.")
    with door.gallery.lock:
        if has_model := (draft / MODEL_FILE).exists():
            door.gallery.check(read_manifest(draft / MODEL_FILE))
        door.gallery.add_faces(draft)
        if has_model:
            door.gallery.swap_model(draft)
        if not door.rules.erasing:  # which first needs their templates, to sort the snapshots
            door.prune_faces()
        door.gallery.on_change()


def renew_lease(door: Context, caller: Caller, request: RenewLease) -> None:
    """Not at every contact, which would wear the card."""
    if lease := door.rules.lease:
        gone = lease.seconds - lease.left(door.clock.now())
        if gone > min(lease.seconds / 10, _LONGEST_BETWEEN_RENEWALS):
            with suppress(UnsavedError):
                door.live.change(
                    _HUB, "copy is current", lambda r: update.renewed(r, door.clock.now())
                )
