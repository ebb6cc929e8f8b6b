"""Adding a face at the door, from photos or from its camera."""

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.errors import NoBundleError, NoConsentError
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
    Enrolled,
    GetCapture,
    GetPortraits,
    Lookalike,
    StartCapture,
)
from edge.service.people import plan_edit
from edge.store.portraits import PortraitStore, read_portraits
from edge.store.templates import FaceOwner
from edge.system.errors import FacelatchError
from edge.system.private import scratch_folder, spooled

_ZIP_OVERHEAD = 1 << 20


def add_face(door: Context, caller: Caller, request: AddFace) -> Enrolled:
    """Nothing changes without portraits, or with a doubt that the owner has not overridden."""
    edit, face_id, state = plan_edit(door, caller, request), new_face_id(), door.places.state
    person = edit.apply(door.rules).people[edit.person_id]
    if person.consent is None:
        raise NoConsentError(person.name)
    if door.gallery.manifest() is None:
        raise NoBundleError

    def apply(rules: Rules) -> Rules:
        rules = edit.apply(rules)
        return edits.with_face(rules, rules.people[person.id], face_id)

    with (
        spooled(caller.file, state, MAX_UPLOADED_BYTES + _ZIP_OVERHEAD) as upload,
        door.gallery.lock,
        scratch_folder(state) as draft,
    ):
        owner, replaces = FaceOwner(person.id, person.name, None), person.face and person.face.id
        found = door.gallery.enrol(upload, draft, face_id, owner, replaces or None)
        alike = list(filter(None, map(door.rules.people.holder, found.resembles)))
        resembles = [Lookalike(other.name, _barred(door, other)) for other in alike]
        preview = read_portraits(PortraitStore(draft).path(face_id)) if request.preview else []
        enrolled = Enrolled(
            None, found.portraits, found.left_out, resembles, found.differs, preview
        )
        if request.preview or not enrolled.portraits or enrolled.is_doubted(request):
            return enrolled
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
