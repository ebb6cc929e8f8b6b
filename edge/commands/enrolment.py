"""The door's half of adding a face."""

from collections.abc import Callable
from typing import IO

from edge.access.edits import find
from edge.access.imports import with_face
from edge.access.rules import Rules
from edge.commands.records import Records
from edge.commands.transfers import spooled
from edge.errors import FacelatchError
from edge.private import move_durably, scratch_file, shredding
from edge.store.albums import album_path
from edge.store.refit import MAX_UPLOADED_BYTES, Newcomer, Refitted

_ZIP_OVERHEAD = 1 << 20


def enrol(
    records: Records,
    name: str,
    file: IO[bytes],
    edit: Callable[[Rules], Rules],
    *,
    despite_likeness: bool,
) -> Refitted:
    """Nothing changes if there are no portraits, or if they resemble someone without leave."""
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
        if outcome.portraits and (despite_likeness or not outcome.resembles):
            records.change(edit)
            with shredding(kept := album_path(records.places, name)):
                move_durably(album, kept)
            records.bundles.swap_in(draft)
            records.link.reload()
            # Last, or a failure could leave an earlier face, which was waiting, approved.
            records.change(lambda rules: with_face(rules, find(rules, name)))
        return outcome
