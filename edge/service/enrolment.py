"""Adding a face at the door, from photos or from its camera."""

from contextlib import AbstractContextManager
from pathlib import Path

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.errors import KeptAtHubError, NoBundleError, NoConsentError
from edge.domain.live_view import Capture
from edge.domain.names import new_face_id
from edge.domain.people import Person, Standing
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.face_jobs import MAX_UPLOADED_BYTES
from edge.service.listings import listings
from edge.service.messages.faces import (
    AddFace,
    CancelCapture,
    Doubtable,
    Enrolled,
    GetCapture,
    GetPortraits,
    Lookalike,
    StartCapture,
    is_doubted,
)
from edge.service.people import PlannedEdit, plan_edit
from edge.service.site_faces import hold_for_hub
from edge.store.portraits import Portraits, PortraitStore, read_portraits
from edge.system.errors import FacelatchError
from edge.system.private import scratch_folder, spooled

_ZIP_OVERHEAD = 1 << 20


def add_face(door: Context, caller: Caller, request: AddFace) -> Enrolled:
    edit = plan_edit(door, caller, request)
    _check_can_enrol(door, edit)
    with spooled_photos(door, caller) as upload:
        return save_face(door, caller, request, edit, upload)


def save_face(
    door: Context, caller: Caller, request: Doubtable, edit: PlannedEdit, pictures: Path | Portraits
) -> Enrolled:
    """Nothing changes without portraits, or with a doubt that the owner has not overridden."""
    face_id = new_face_id()

    def apply(rules: Rules) -> Rules:
        rules = edit.apply(rules)
        return edits.with_face(rules, rules.people[person.id], face_id)

    with door.gallery.lock, scratch_folder(door.places.state) as draft:
        person = _check_can_enrol(door, edit)
        found = door.gallery.enrol(pictures, draft, face_id, person)
        alike = list(filter(None, map(door.rules.people.holder, found.resembles)))
        resembles = [lookalike(door, other) for other in alike]
        preview = read_portraits(PortraitStore(draft).path(face_id)) if request.preview else []
        enrolled = Enrolled(
            None, found.portraits, found.left_out, resembles, found.differs, preview
        )
        if request.preview or not enrolled.portraits or is_doubted(enrolled, request):
            return enrolled
        if door.rules.membership:
            chosen = read_portraits(PortraitStore(draft).path(face_id))
            hold_for_hub(door, caller, person, chosen, teaches=False)
            [listing] = listings(door, door.rules, [door.rules.people.find(person.id)])
            return replace(enrolled, person=listing, waits_at_hub=True)
        door.gallery.add_faces(draft)
        for other in alike:
            door.note(caller.actor, "a face like theirs was enrolled for someone else", other.id)
        try:
            action = ", ".join(filter(None, (edit.action, *_notes(enrolled))))
            rules = door.commit(caller.actor, action, apply, person.id)
        finally:
            door.prune_faces()
            door.gallery.on_change()
    return replace(enrolled, person=listings(door, rules, [rules.people[person.id]])[0])


def spooled_photos(
    door: Context, caller: Caller, most_bytes: int = MAX_UPLOADED_BYTES
) -> AbstractContextManager[Path]:
    return spooled(caller.file, door.places.state, most_bytes + _ZIP_OVERHEAD)


def lookalike(door: Context, person: Person) -> Lookalike:
    return Lookalike(person.name, _barred(door, person))


def portraits(door: Context, caller: Caller, request: GetPortraits) -> list[bytes]:
    person = door.rules.people.find(request.name)
    if not (person.face and (path := door.gallery.portraits.path(person.face.id)).exists()):
        return []
    try:
        return [jpeg for file in read_portraits(path) for jpeg in file]
    except FacelatchError as error:
        raise FacelatchError(f"{error} Take the face of {person.name} again.") from error


def start_capture(door: Context, caller: Caller, request: StartCapture) -> None:
    door.link.start_capture()
    door.note(caller.actor, "capture started")


def cancel_capture(door: Context, caller: Caller, request: CancelCapture) -> None:
    door.link.cancel_capture()
    door.note(caller.actor, "capture cancelled")


def capture(door: Context, caller: Caller, request: GetCapture) -> Capture | None:
    return door.link.capture()


def _notes(enrolled: Enrolled) -> list[str]:
    """For the journal: each override, and no name."""
    notes = ["face enrolled"]
    if enrolled.differs:
        notes.append("despite being unlike the face that it replaced")
    if enrolled.resembles:
        barred = sorted({other.barred for other in enrolled.resembles if other.barred})
        standing = f" ({', '.join(barred)})" if barred else ""
        notes.append(f"despite its likeness to someone else{standing}")
    return notes


def _barred(door: Context, person: Person) -> str | None:
    if person.standing is not Standing.ALLOWED:
        return person.standing.value
    return "expired" if person.has_expired(door.clock.time(), door.clock.zone) else None


def _check_can_enrol(door: Context, edit: PlannedEdit) -> Person:
    person = edit.apply(door.rules).people[edit.person_id]
    if door.rules.membership:
        known = door.rules.people.get(person.id)
        if not known or replace(person, consent=known.consent, version=known.version) != known:
            raise KeptAtHubError
    if person.consent is None:
        raise NoConsentError(person.name)
    if door.gallery.manifest() is None:
        raise NoBundleError
    return person
