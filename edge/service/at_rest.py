"""Turning encryption at rest on and off, and changing its key, while the door runs on.

Each value says which key it is under, and the record keeps the earlier keys until the end. So a
kill at any point leaves everything readable, and the same command finishes the work.
"""

import getpass
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from edge.domain.errors import NotSignedInError
from edge.domain.invitations import GuestError
from edge.service.context import Caller, Context
from edge.service.messages import faces, imports, invitations, person_data, site, teaching
from edge.service.messages.at_rest import ChooseKey, ConvertFiles
from edge.service.messages.base import Request
from edge.service.messages.site_link import AdmitDoor
from edge.store import recipients, upgrade_copy
from edge.store.portraits import portrait_file
from edge.system.at_rest import record
from edge.system.at_rest.cipher import KeyMissingError
from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.settings import is_converted
from edge.system.errors import FacelatchError

NEED_THE_KEY = (
    *(faces.AddFace, faces.GetPortraits, teaching.Teach, teaching.UndoTeaching),
    *(imports.Install, imports.Restore, site.WriteOffer, AdmitDoor),
    *(invitations.ApproveFace, person_data.WritePersonData),
)
"""Refused before they start. Otherwise some would take a face that they cannot read for one that
is damaged or absent."""


def check_key(door: Context, request: Request) -> None:
    if isinstance(request, NEED_THE_KEY):
        FolderCipher(door.places.state).require_key()
    elif isinstance(request, invitations.AnswerInvitation) and door.key.is_missing:
        raise GuestError("the door cannot take photos at the moment. Try again later.")


def choose_key(door: Context, caller: Caller, request: ChooseKey) -> None:
    """The door itself tries the source, so that one which only the owner can read is refused."""
    _check_caller(caller)
    if door.live.trouble:
        raise FacelatchError(f"mend this first: {door.live.trouble}")
    state = door.places.state
    with door.gallery.lock:
        if request.source:
            record.begin_encrypting(state, request.source, old_is_lost=request.key_is_lost)
        else:
            record.begin_decrypting(state, key_is_lost=request.key_is_lost)
    door.key.refresh()


def convert_files(door: Context, caller: Caller, request: ConvertFiles) -> None:
    _check_caller(caller)
    state = door.places.state
    with door.gallery.lock:
        if (wanted := (cipher := FolderCipher(state)).record) is None:
            return
        is_off = wanted.stage is record.Stage.DECRYPTING
        if not (is_off and request.key_is_lost):
            cipher.require_key()
        if not is_converted(door.places.config, cipher):
            raise FacelatchError(
                f"the door's passwords are in {door.places.config}. Run that again, and name the "
                "file with --config."
            )
        # It also ends version 1 of the rules, which needs the people in the bundle.
        door.commit(caller.actor, "decrypting" if is_off else "encrypting", lambda rules: rules)
        try:
            for part in _convert(door, cipher, drop_lost=request.key_is_lost):
                with suppress(OSError):  # the client may have gone
                    os.write(caller.file.fileno(), f"{part}\n".encode())
        except KeyMissingError as error:
            raise FacelatchError(
                "some files are under a key that the door does not have. Run `facelatch encryption "
                "on` with that key, or if it is lost for good, add --key-is-lost."
            ) from error
        record.finish(state, wanted)
    door.key.refresh()
    door.gallery.on_change()
    door.note(caller.actor, "encryption is off" if is_off else "encryption is on")


def _convert(door: Context, cipher: FolderCipher, *, drop_lost: bool) -> Iterator[str]:
    gallery = door.gallery
    yield "templates"
    gallery.discard_damaged_bundle()
    gallery.empty_bundle(door.rules)
    gallery.templates.convert(drop_lost=drop_lost)
    yield "portraits"
    for face_id in gallery.portraits.face_ids():
        cipher.convert_file(portrait_file(face_id), drop_lost=drop_lost)
    gallery.invitations.convert(drop_lost=drop_lost)
    yield "snapshots"
    door.journal.convert(drop_lost=drop_lost)
    yield "secrets"
    cipher.convert_file(door.places.certificate.name, drop_lost=drop_lost)
    with door.outbox.editing:
        cipher.convert_file(recipients.FILE, drop_lost=drop_lost)
    upgrade_copy.discard(door.places.state)


def _check_caller(caller: Caller) -> None:
    """Whoever chooses the key command can run any program as the door's user."""
    if caller.proof:
        raise NotSignedInError
    if caller.actor.user not in ("root", getpass.getuser()):
        raise FacelatchError("only root and the door's own user may change its key. Use sudo.")


FUNCTIONS: dict[type, Callable[[Context, Caller, Any], object]] = {
    ChooseKey: choose_key,
    ConvertFiles: convert_files,
}
