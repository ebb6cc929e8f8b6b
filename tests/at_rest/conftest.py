import os
import shutil
import tempfile
from pathlib import Path

import pytest

from edge.domain.invitations import Invitation
from edge.domain.people import Consent
from edge.interfaces.web.tls import keep_certificate
from edge.store.invitations import InvitationStore
from edge.store.recipients import write_recipients
from edge.system.places import Places
from edge.system.private import release_scratch_place
from tests.at_rest.card import SETTINGS, forget_keys, webhook, write_key
from tests.rig.board import Board
from tests.service.test_commands import Owner, entry
from tests.service.test_enrolment import CONSENT, photos
from tests.service.test_invitations import as_jpeg


@pytest.fixture(autouse=True)
def _no_keys(tmp_path):
    forget_keys()
    yield
    forget_keys()
    for record in tmp_path.rglob("encryption.json"):  # a door that is killed leaves its folder
        release_scratch_place(record.parent)


@pytest.fixture
def stick():
    """A key file on another device than the door's card."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield write_key(Path(folder, "door.key"))


@pytest.fixture(scope="session")
def used_state(once, orl_household, orl):
    """A door with something of every kind that is to be encrypted."""

    def use(folder):
        board = Board(folder)
        owner = Owner(board.state)
        board.install(orl_household.bundle)  # which leaves the templates inside, as 0.1.0 did
        board.configure(SETTINGS)
        (board.state / "door.toml").chmod(0o640)
        owner("people", "add", "Zoë", *photos(orl[4][:4]), *CONSENT, "--card", "7")
        owner("people", "add", "Guest")
        visits = [entry(event="deny", picture=as_jpeg(photo)) for photo in orl[5][:3]]
        owner.journal().append(visits)
        sent = Invitation(
            owner.people()["Guest"]["id"], os.urandom(8).hex(), 1, 2, 0, Consent("", 1, "")
        )
        InvitationStore(board.state).put(sent, [[as_jpeg(orl[6][0])]])
        write_recipients(board.state, [webhook(9, events=())])
        places = Places.of(board.state)
        keep_certificate(places, places.read_config().web, clock_known=False)
        return board.state

    return once("used-state", use)


@pytest.fixture(scope="session")
def encrypted_state(once, used_state):
    """With its key as text, for a test to put on a stick of its own."""

    def encrypt(folder):
        state = shutil.copytree(used_state, folder / "state")
        with tempfile.TemporaryDirectory(dir="/dev/shm") as stick:
            key = write_key(Path(stick, "door.key"))
            Owner(state)("encryption", "on", "--key-file", key)
            return state, str(key), key.read_text()

    return once("encrypted-state", encrypt)


@pytest.fixture
def owner(tmp_path, encrypted_state, stick):
    """Of an encrypted door, whose key is at `stick`. This process does not hold it yet."""
    state, path, key = encrypted_state
    state = shutil.copytree(state, tmp_path / "state")
    record = state / "encryption.json"
    record.write_text(record.read_text().replace(path, str(stick)))
    stick.write_text(key)
    return Owner(state)
