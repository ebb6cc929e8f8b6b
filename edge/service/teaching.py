"""Teaching a face more pictures, from a refusal or from photos, and undoing that."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.credentials import Face
from edge.domain.errors import NoBundleError
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.domain.teaching import MOST_TAUGHT, source_of_entry, without_sources
from edge.domain.verdict import Check, Reason
from edge.service.context import Caller, Context
from edge.service.enrolment import lookalike, spooled_photos
from edge.service.face_jobs import Offer
from edge.service.held_pictures import MOST_HELD
from edge.service.messages.teaching import (
    GetRefusal,
    ListRefusals,
    ListTaught,
    Refusal,
    TaughtPicture,
    Teach,
    Teaching,
    UndoTeaching,
    may_be_taught,
)
from edge.service.site_faces import hold_for_hub
from edge.store.entries import Entry, Query
from edge.store.portraits import is_portrait, read_taught
from edge.system.errors import FacelatchError
from edge.system.private import scratch_folder

_SAME_VISIT_SECONDS = 15.0
_NEIGHBOURS = 50  # entries on each side, which is more than such a visit can make
_FAKE = "a liveness check refused that visit, so its picture cannot be taught."


def teach(door: Context, caller: Caller, request: Teach) -> Teaching:
    """Nothing is written while there is a doubt that the owner has not overridden."""
    person_id = _with_face(door, request.name)[0].id
    offer = Offer(
        door.clock.time(), request.despite_likeness, request.despite_difference, request.preview
    )
    with ExitStack() as stack:
        upload = (
            stack.enter_context(spooled_photos(door, caller)) if request.entry is None else None
        )
        stack.enter_context(door.gallery.lock)
        if request.entry is not None:  # under the lock, which forgetting takes to drop pictures
            refusal = get_refusal(door, caller, GetRefusal(request.entry))
            offer = replace(offer, portraits={source_of_entry(refusal.time): refusal.picture})
        if door.rules.membership:
            return _offer_to_hub(door, caller, person_id, offer, upload)
        source = "photos" if request.entry is None else "a refusal"
        return save_teaching(door, caller, person_id, source, offer, upload)


def save_teaching(
    door: Context, caller: Caller, person_id: str, source: str, offer: Offer, upload: Path | None
) -> Teaching:
    """`source` is for the journal. The caller holds the gallery's lock."""
    person, face = _with_face(door, person_id)
    if not offer.portraits.keys().isdisjoint(t.source for t in face.taught if t.in_use):
        raise FacelatchError(f"that picture has already been taught to {person.name}.")
    with scratch_folder(door.places.state) as draft:
        found = door.gallery.teach(person, face, offer, upload, draft)
        alike = filter(None, map(door.rules.people.holder, found.resembles))
        resembles = [lookalike(door, other) for other in alike]
        if found.face:
            notes = [f"face taught from {source}"]
            notes += ["despite being unlike them"] if found.differs else []
            notes += ["despite its likeness to someone else"] if resembles else []
            _replace_face(door, caller, ", ".join(notes), person, found.face, draft)
    saved = found.face is not None
    return Teaching(
        person.id, person.name, saved, found.pictures, found.left_out, resembles, found.differs
    )


def _offer_to_hub(
    door: Context, caller: Caller, person_id: str, offer: Offer, upload: Path | None
) -> Teaching:
    """The hub makes the likeness check, against everyone on the site."""
    person, pictures, left_out = door.rules.people.find(person_id), [*offer.portraits.values()], {}
    if upload:
        with scratch_folder(door.places.state) as folder:
            chosen = door.gallery.choose(upload, folder)
        pictures, left_out = [file[0] for file in chosen.portraits][:MOST_TAUGHT], chosen.left_out
    if sent := bool(pictures) and not offer.preview:
        hold_for_hub(door, caller, person, [[picture] for picture in pictures], teaches=True)
    return Teaching(person.id, person.name, sent, pictures, left_out, [], False, sent)


def undo(door: Context, caller: Caller, request: UndoTeaching) -> int:
    with door.gallery.lock, scratch_folder(door.places.state) as draft:
        person, face = _with_face(door, request.name)
        sources = set(request.sources)
        if request.entry is not None:
            sources.add(source_of_entry(_find(_around(door, request.entry), request.entry).time))
        if not face.taught:
            raise FacelatchError(f"nothing has been taught to {person.name}.")
        sources = sources or {t.source for t in face.taught if t.time == face.taught[-1].time}
        before = without_sources(face, sources)
        if not (count := len(face.taught) - len(before.taught)):
            raise FacelatchError(f"that is not among the pictures taught to {person.name}.")
        door.gallery.undo_teaching(person, face, before, draft)
        _replace_face(door, caller, "teaching undone", person, before, draft)
    return count


def list_taught(door: Context, caller: Caller, request: ListTaught) -> list[TaughtPicture]:
    face = door.rules.people.find(request.name).face
    if not (face and face.taught):
        return []
    pictures = read_taught(door.gallery.portraits.path(face.id), face)[1]
    return [
        TaughtPicture(t.source, t.time, pictures[t.source]) for t in face.taught[::-1] if t.in_use
    ]


def list_refusals(door: Context, caller: Caller, request: ListRefusals) -> list[Entry]:
    door.writer.flush()
    latest = door.journal.read(Query(kinds=("deny",), limit=4 * MOST_HELD, pictures=True))

    def teachable() -> Iterator[Entry]:
        for entry in reversed(latest):
            with suppress(FacelatchError):
                _picture(door, entry, latest)
                nearest = door.rules.people.get(entry.nearest or "")
                yield replace(entry, picture=None, nearest=nearest.name if nearest else None)

    return list(teachable())


def get_refusal(door: Context, caller: Caller, request: GetRefusal) -> Refusal:
    around = _around(door, request.entry)
    entry = _find(around, request.entry)
    nearest = entry.nearest if entry.nearest in door.rules.people else None
    return Refusal(entry.time, _picture(door, entry, around), nearest)


def _around(door: Context, entry_id: int) -> list[Entry]:
    door.writer.flush()
    after, before = entry_id - _NEIGHBOURS, entry_id + _NEIGHBOURS
    return door.journal.read(Query(after=after, before=before, limit=before - after, pictures=True))


def _find(entries: Sequence[Entry], entry_id: int) -> Entry:
    if found := next((entry for entry in entries if entry.id == entry_id), None):
        return found
    raise FacelatchError(f"the journal has no entry {entry_id}.")


def _picture(door: Context, entry: Entry, around: Sequence[Entry]) -> bytes:
    """A fake can pass for an unknown face at first, and be found out a moment later."""
    if entry.by in tuple(Check) or _shows_a_fake(entry):
        raise FacelatchError(_FAKE)
    if not may_be_taught(entry):
        raise FacelatchError("only a face that the door did not recognise can be taught.")
    if any(_shows_a_fake(e) for e in around if abs(e.time - entry.time) <= _SAME_VISIT_SECONDS):
        raise FacelatchError(_FAKE)
    if held := door.gallery.refusals.of(entry.time):
        return held
    if entry.picture and is_portrait(entry.picture):
        return entry.picture
    raise FacelatchError(
        "the door has no picture of that visit that is fit to teach. It holds the latest for a "
        "day, while it keeps running. Use another refusal, or a photo."
    )


def _shows_a_fake(entry: Entry) -> bool:
    """The texture check also gives advice, such as to step back, which is no such finding."""
    by_movement = entry.by in tuple(Check) and entry.by != Check.TEXTURE
    return entry.event == "deny" and (entry.reason == Reason.SPOOF or by_movement)


def _with_face(door: Context, name: str) -> tuple[Person, Face]:
    person = door.rules.people.find(name)
    if person.face is None:
        raise FacelatchError(f"there is no face of {person.name} to teach. Add one first.")
    if door.gallery.manifest() is None:
        raise NoBundleError
    return person, person.face


def _replace_face(
    door: Context, caller: Caller, action: str, person: Person, face: Face, draft: Path
) -> None:
    """Whether the face is approved stays as it is. The caller holds the gallery's lock."""

    def apply(rules: Rules) -> Rules:
        now = rules.people.find(person.id)
        if not (now.face and person.face and now.face.id == person.face.id):
            raise FacelatchError(f"the face of {now.name} was changed meanwhile. Try again.")
        kept = replace(face, approved=now.face.approved)
        return edits.with_people(rules, [replace(now, face=kept)])

    door.gallery.add_faces(draft)
    try:
        door.commit(caller.actor, action, apply, person.id)
    finally:
        door.prune_faces()
        door.gallery.on_change()
