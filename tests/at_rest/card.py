"""What a door holds, and what of that a thief would find on its card."""

import os
import secrets

from edge.domain.notifications import WEBHOOK, Recipient
from edge.recognition.enrolment.household import pack_templates
from edge.service.gallery_loader import load_gallery
from edge.store.entries import Query
from edge.store.invitations import InvitationStore
from edge.store.journal import Journal
from edge.store.portraits import PortraitStore, read_portraits
from edge.store.recipients import read_recipients
from edge.store.templates import TemplateStore
from edge.system.at_rest import keyring
from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.record import fetch_key
from edge.system.at_rest.settings import reveal
from edge.system.places import Places

ADDRESS, PASSWORD = "rtsp://door:camera-secret@127.0.0.1:9/door", 'bröker "secret" \\'
SETTINGS = f"""# Mine
[camera]
source = "{ADDRESS}"
[journal]
snapshots = true
[web]
tls = true
[mqtt]
host = "127.0.0.1"
username = "door"
password = '{PASSWORD}'  # from the broker
"""
_PIECE = 24


def write_key(path):
    path.write_text(secrets.token_hex(32) + "\n")
    return path


def webhook(port, events):
    address, secret = f"http://127.0.0.1:{port}/secret-topic", os.urandom(32)
    return Recipient(
        id="n-1", name="hook", service=WEBHOOK, address=address, secret=secret, events=events
    )


def forget_keys():
    """As a restart would."""
    if keyring._descriptor is not None:
        os.close(keyring._descriptor)
    keyring._descriptor = None


def contents(state, *, loads_model=True):
    """Every face, picture and secret, by kind, read as the door reads it."""
    fetch_key(state)
    places, portraits, invitations = Places.of(state), PortraitStore(state), InvitationStore(state)
    config = places.read_config()
    entries = Journal(places.journal, config.journal).read(Query(pictures=True, limit=1000))
    files = (read_portraits(portraits.path(face)) for face in portraits.face_ids())
    sent = (invitations.portraits(each.person_id) for each in invitations.all())
    if loads_model:
        templates = set(pack_templates(load_gallery(places.bundle).matcher.templates))
    else:
        templates = {vector for _, vector in TemplateStore(state).vectors(None)}
    return {
        "templates": templates,
        "portraits": {jpeg for face in files for file in face for jpeg in file},
        "sent": {jpeg for face in sent for file in face for jpeg in file},
        "snapshots": {entry.picture for entry in entries if entry.picture},
        "TLS key": {FolderCipher(state).read(places.certificate.name)},
        "addresses": {each.address.encode() for each in read_recipients(state)},
        "camera": {reveal(config.camera.source).encode()},
        "broker": {reveal(config.mqtt.password).encode()},
    }


def found_on_card(state, known):
    """The kinds of which any piece is anywhere. SQLite cuts a long value up, so pieces count."""
    card = b"".join(path.read_bytes() for path in state.rglob("*") if path.is_file())
    found = {"a JPEG"} if b"JFIF\0" in card else set()
    for kind, values in known.items():
        for value in values:
            starts = [len(value) * n // 8 for n in range(1, 7)] if len(value) > 99 else [0]
            pieces = (value[start : start + _PIECE] for start in starts)
            if any(piece in card for piece in pieces if len(set(piece)) > 8):
                found.add(kind)
    return found
