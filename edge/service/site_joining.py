"""A door joins a site: it offers its people, and the hub takes them in."""

import hashlib
from pathlib import Path

from msgspec.structs import replace

from edge.domain.changes import Actor
from edge.domain.imports.review import APPROVE_ALL
from edge.domain.names import is_person_id
from edge.domain.people import Standing
from edge.domain.rules import Rules
from edge.domain.site.hub_edits import find_door, hub_of, with_doors
from edge.domain.site.joining import Joining, propose_joining
from edge.domain.site_records import Membership, SiteDoor
from edge.recognition.bundle.archive import model_tag, read_manifest
from edge.service import imports
from edge.service.context import Caller, Context
from edge.service.gallery import face_ids_by_label
from edge.service.messages.site import JoinSite, LeaveSite, WriteOffer
from edge.service.messages.site_link import MAX_OFFER_BYTES, Admission, AdmitDoor
from edge.store import templates
from edge.store.backup import BUNDLE, open_backup, write_backup
from edge.store.portraits import portrait_file
from edge.system.errors import FacelatchError
from edge.system.files import exists
from edge.system.private import scratch_folder, spooled


def write_offer(door: Context, caller: Caller, request: WriteOffer) -> None:
    """Like a backup, less the logs and the settings."""
    gallery = door.gallery
    with gallery.lock:
        rules = replace(_unattached(door.rules), accounts={})
        files = {
            portrait_file(face): gallery.portraits.path(face)
            for face in gallery.portraits.face_ids()
        }
        if gallery.has_sound_model():
            files |= {BUNDLE: door.places.bundle, templates.FILE: gallery.templates.path}
        write_backup(caller.file, rules, (), {k: v for k, v in files.items() if exists(v)}, None)


def admit_door(door: Context, caller: Caller, request: AdmitDoor) -> Admission:
    """The hub keeps its own model, and takes the door's only if it has none."""
    invited = _invitation(door, door.rules, request.door_id)
    with (
        spooled(caller.file, door.places.state, MAX_OFFER_BYTES) as spool,
        open_backup(spool) as offer,
        scratch_folder(door.places.state) as unpacked,
        door.gallery.lock,
    ):
        labels: dict[str, str] = {}
        if offered_model := offer.extract(BUNDLE, unpacked):
            labels = face_ids_by_label(read_manifest(offered_model).people, offer.with_portraits)
        theirs = offer.rules(labels if offered_model else None)
        if not all(map(is_person_id, theirs.people)):
            raise FacelatchError("that door's list of people is damaged.")
        # A door must not replace the template or the portraits of a face that is here.
        new = {
            p.face.id
            for p in theirs.people.values()
            if p.face and not door.rules.people.holder(p.face.id)
        }
        offer.extract(templates.FILE, unpacked)
        same: set[str] = set()
        if offered_model:
            tag, stores = model_tag(read_manifest(offered_model)), (unpacked, door.places.state)
            offered, own = (templates.TemplateStore(each).checksums(tag) for each in stores)
            same = {face for face, _ in offered.items() & own.items()}
        templates.TemplateStore(unpacked).keep_only(None, new)
        bundle: Path | None = door.places.bundle
        if exists(door.places.bundle):
            labels = {}
        elif bundle := offered_model:
            door.gallery.check(read_manifest(bundle))
        plans: list[Joining] = []

        def propose(rules: Rules, has_template: imports.HasTemplate) -> Rules:
            joined = _invitation(door, rules, invited.id)
            joined = replace(joined, key=request.key, password=request.password, invited_until=None)
            plans.append(
                propose_joining(rules, theirs, joined.name, f"g-{joined.id}", has_template, same)
            )
            return with_doors(plans[-1].rules, [joined])

        source = imports.Import(
            f"door {invited.name} joined",
            propose,
            bundle,
            labels,
            [unpacked],
            offer.with_portraits & new,
            lambda face_id, folder: offer.extract(portrait_file(face_id), folder),
        )
        imports.preview(door, source, APPROVE_ALL)
        approval = hashlib.sha256("\n".join(plans[-1].notes).encode()).hexdigest()
        if request.approval is not None:
            if request.approval != approval:
                raise FacelatchError("the site has changed since that list was made. Join again.")
            imports.take_in(door, Actor(invited.name, "site"), source, APPROVE_ALL)
    plan = plans[-1]
    return Admission(plan.notes, approval, plan.needs_approval, plan.barred, plan.former_ids)


def join(door: Context, caller: Caller, request: JoinSite) -> None:
    """The door goes by its own people until the hub's roster has arrived."""
    suspended = dict.fromkeys(request.barred, Standing.ALLOWED)
    membership = Membership(request.contact, suspended=suspended, former_ids=request.former_ids)
    action = f"joined a site as {request.contact.name}"
    door.commit(caller.actor, action, lambda r: replace(_unattached(r), membership=membership))


def leave(door: Context, caller: Caller, request: LeaveSite) -> None:
    def apply(rules: Rules) -> Rules:
        if rules.membership is None:
            raise FacelatchError("this door has not joined a site.")
        return replace(rules, membership=None, lease=None)

    door.commit(caller.actor, "left the site", apply)


def _unattached(rules: Rules) -> Rules:
    if rules.hub or rules.membership:
        raise FacelatchError("this door belongs to a site already. See `facelatch site status`.")
    return rules


def _invitation(door: Context, rules: Rules, door_id: str) -> SiteDoor:
    invited = find_door(hub_of(rules), door_id)
    if invited.invited_until is None or invited.invited_until < door.clock.time():
        raise FacelatchError("that invitation has expired or been used. Make another at the hub.")
    return invited
