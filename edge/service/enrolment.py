"""The door's half of adding a face."""

from collections.abc import Callable
from typing import IO

from msgspec.structs import replace

from edge.domain.edits import find
from edge.domain.imports import with_face
from edge.domain.rules import Person, Rules, Standing
from edge.service.context import Records
from edge.service.listings import listings
from edge.service.messages import AddFace, Enrolled, Lookalike
from edge.service.refit import MAX_UPLOADED_BYTES, Newcomer
from edge.service.transfers import spooled
from edge.store.portraits import album_path, read_album
from edge.system.errors import FacelatchError
from edge.system.private import move_durably, scratch_file, shredding

_ZIP_OVERHEAD = 1 << 20


def enrol(
    records: Records, request: AddFace, file: IO[bytes], edit: Callable[[Rules], Rules]
) -> Enrolled:
    """Nothing changes without portraits, or with a doubt that the owner has not overridden."""
    name = request.name
    if edit(records.rules).people[name].consent is None:
        raise FacelatchError(f"record how {name} agreed to the use of their face: --consent NOTE.")
    if records.bundles.people() is None:
        raise FacelatchError("no bundle is installed. Run `facelatch setup`, or install one.")
    with (
        spooled(records, file, MAX_UPLOADED_BYTES + _ZIP_OVERHEAD) as upload,
        scratch_file(records.places.state) as album,
        records.bundle_lock,
        records.bundles.fitted(
            records.places.bundle, records.rules, Newcomer(name, upload, album)
        ) as (draft, outcome),
    ):
        resembles = [Lookalike(other, _barred(records, other)) for other in outcome.resembles]
        preview = read_album(album) if request.preview else []
        found = Enrolled(
            None, outcome.portraits, outcome.left_out, resembles, outcome.differs, preview
        )
        if request.preview or not found.portraits or found.is_doubted(request):
            return found
        records.change(edit)
        with shredding(kept := album_path(records.places, name)):
            move_durably(album, kept)
        records.bundles.swap_in(draft)
        records.link.reload()
        # Last, or a failure could leave an earlier face, which was waiting, approved.
        rules = records.change(lambda rules: with_face(rules, find(rules, name)))
        return replace(found, person=listings(records, rules, [name])[0])


def for_the_journal(enrolled: Enrolled) -> str:
    """With each override, and with no name: forgetting could not erase one from here."""
    notes = ["face enrolled"]
    if enrolled.differs:
        notes.append("despite being unlike the face that it replaced")
    if enrolled.resembles:
        barred = sorted({other.barred for other in enrolled.resembles if other.barred})
        standing = f" ({', '.join(barred)})" if barred else ""
        notes.append(f"despite its likeness to someone else{standing}")
    return ", ".join(notes)


def _barred(records: Records, name: str) -> str | None:
    person = records.rules.people.get(name, Person())
    if person.standing is not Standing.ALLOWED:
        return person.standing.value
    return "expired" if person.has_expired(records.clock.time(), records.clock.zone) else None
