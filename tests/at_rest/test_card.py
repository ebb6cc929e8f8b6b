"""Turning encryption on and off, and what is then on the card."""

import io
import os
import shutil
import tomllib
import zipfile

import pytest

from edge.hardware.host import Host
from edge.interfaces.client.at_rest import change_key
from edge.interfaces.client.connection import Client
from edge.interfaces.doctor.door_state import DoorState
from edge.interfaces.doctor.encryption import check_encryption
from edge.recognition.bundle.archive import model_tag, read_manifest
from edge.service.gallery import Gallery
from edge.service.messages.at_rest import ChooseKey
from edge.store import upgrade_copy
from edge.store.entries import Query
from edge.store.templates import TemplateStore
from edge.system.at_rest import keyring
from edge.system.at_rest.cipher import KeyMissingError
from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.record import fetch_key
from edge.system.at_rest.settings import reveal
from edge.system.at_rest.source import KeyFile
from edge.system.errors import FacelatchError
from edge.system.places import Places
from tests.at_rest.card import ADDRESS, PASSWORD, contents, forget_keys, found_on_card, write_key
from tests.service.test_commands import PASSPHRASE, Owner, entry
from tests.service.test_enrolment import CONSENT, opens_for, photos
from tests.service.test_invitations import as_jpeg
from tests.service.test_teaching import plain_backup


@pytest.fixture(scope="module")
def known(used_state):
    found = contents(used_state)
    assert len(found["templates"]) == 4
    assert found_on_card(used_state, found) == {*found, "a JPEG"}
    return found


def doctor(state):
    places = Places.of(state)
    door = DoorState(places, Host(state), places.read_config(), None, False)
    [check] = check_encryption(door)
    return f"{check.result}: {check.finding}"


def test_the_card_holds_no_face_picture_secret_or_key(owner, known, stick):
    assert contents(owner.state) == known
    keys = {"key": {stick.read_bytes(), *keyring.held()}}
    assert found_on_card(owner.state, known | keys) == set()
    settings = owner.state / "door.toml"
    assert "# from the broker" in settings.read_text()
    assert settings.stat().st_mode & 0o777 == 0o640
    assert doctor(owner.state) == f"ok: on, with the key file {stick}."


def test_a_new_face_is_never_on_the_card_even_as_a_draft(owner, orl, monkeypatch):
    add_faces, drafts = Gallery.add_faces, []

    def look(gallery, draft):
        assert found_on_card(draft, {}) == {"a JPEG"}
        drafts.append((draft, found_on_card(owner.state, {"upload": {orl[7][0].read_bytes()}})))
        add_faces(gallery, draft)

    monkeypatch.setattr(Gallery, "add_faces", look)
    owner("people", "add", "New", *photos(orl[7][:4]), *CONSENT)
    owner.journal().append([entry(event="deny", picture=as_jpeg(orl[8][0]))])
    [(draft, found)] = drafts
    assert (found, draft.parent.exists()) == (set(), False)
    assert found_on_card(owner.state, contents(owner.state)) == set()
    assert opens_for(owner, orl[7][6], orl[0][6], orl[9][0]) == ["New", "first", None]


@pytest.mark.parametrize("change", ["on", "new key", "off"])
def test_a_kill_at_any_point_loses_nothing(owner, known, stick, tmp_path, monkeypatch, change):
    """The files are copied before each write becomes durable, and within each transaction."""
    key = write_key(stick.with_name("new.key"))
    request = ChooseKey(None if change == "off" else KeyFile(str(key)))
    if change == "on":
        owner("encryption", "off")
    kills = []

    def run(state):
        change_key(Client(Places.of(state)), request, lambda part: None)

    def copying(function):
        def call(*arguments, **options):
            kills.append(
                shutil.copytree(
                    owner.state, tmp_path / f"kill{len(kills)}", copy_function=link_or_copy
                )
            )
            return function(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", copying(os.fsync))
        patch.setattr(FolderCipher, "convert", copying(FolderCipher.convert))
        run(owner.state)
    assert len(kills) > 20
    for state in kills:
        forget_keys()
        assert contents(state, loads_model=False) == known
    for state in kills[::5]:
        forget_keys()
        run(state)
    stick.unlink()
    expected = {*known, "a JPEG"} - {"broker"} if change == "off" else set()
    for state in kills[::5]:
        forget_keys()
        assert contents(state, loads_model=False) == known
        assert (state / "encryption.json").exists() == (change != "off")
        assert found_on_card(state, known) - {"broker"} == expected


def link_or_copy(source, target):
    (os.link if source.endswith(".bundle") else shutil.copy)(source, target)


def test_without_the_key_rules_change_and_nothing_is_lost_or_written_readably(
    owner, known, stick, orl, orl_household
):
    away = stick.rename(stick.with_name("away"))
    assert "cannot read the key file" in owner.lines("status")[0]["alarms"]["key"]
    assert doctor(owner.state).startswith("fail: cannot read")
    write_key(stick)
    assert "another key" in owner.lines("status")[0]["alarms"]["key"]
    owner("people", "revoke", "second")
    owner("people", "add", "Card", "--card", "8")
    owner.journal().append([entry(event="doorbell", picture=as_jpeg(orl[8][0]))])
    assert not owner.journal().read(Query(kinds=("doorbell",)))[0].has_picture
    for refused in (
        ("people", "add", "New", *photos(orl[7][:4]), *CONSENT),
        ("install", orl_household.bundle),
        ("encryption", "off"),
        ("encryption", "on", "--key-file", stick),
    ):
        with pytest.raises(FacelatchError, match="key"):
            owner(*refused)
    with zipfile.ZipFile(io.BytesIO(b"".join(plain_backup(owner)))) as backup:
        assert "rules.jsonl" in backup.namelist()
        assert "templates.db" not in backup.namelist()
    assert found_on_card(owner.state, known) == set()
    away.replace(stick)
    assert contents(owner.state) == known


def test_forgetting_needs_no_key(owner, known, stick):
    away = stick.rename(stick.with_name("away"))
    owner("people", "forget", "Zoë", "--yes")
    away.replace(stick)
    left = contents(owner.state)
    assert len(left["templates"] & known["templates"]) == len(left["templates"]) == 3
    assert (left["portraits"], left["sent"]) == (set(), known["sent"])


def test_a_backup_opens_on_any_door_with_its_passphrase_alone(owner, known, stick, tmp_path):
    owner("backup", tmp_path / "backup", typed=PASSPHRASE)
    stick.unlink()
    forget_keys()
    other, settings = Owner(tmp_path / "other"), tmp_path / "other/door.toml"
    other("restore", tmp_path / "backup", "--yes", "--settings", settings, typed=PASSPHRASE)
    tables = tomllib.loads(settings.read_text())
    assert (tables["camera"]["source"], tables["mqtt"]["password"]) == (ADDRESS, PASSWORD)
    assert found_on_card(other.state, known) >= {"templates", "portraits", "snapshots"}

    # The first door has lost its key for good, and takes its faces back under a new one.
    new = ("encryption", "on", "--key-file", write_key(stick.with_name("new.key")))
    with pytest.raises(FacelatchError, match="--key-is-lost"):
        owner(*new)
    owner(*new, "--key-is-lost", "--yes")
    model = model_tag(read_manifest(owner.state / "installed.bundle"))
    assert set(TemplateStore(owner.state).checksums(model).values()) == {0}  # so a hub sends them
    assert "password" not in (owner.state / "door.toml").read_text()
    settings = owner.state / "old-door.toml"
    options = "--yes", "--widen-access", "--settings", settings
    owner("restore", tmp_path / "backup", *options, typed=PASSPHRASE)
    assert reveal(tomllib.loads(settings.read_text())["mqtt"]["password"]) == PASSWORD
    assert set(owner.templates()) == {"first", "second", "third", "Zoë"}
    assert found_on_card(owner.state, known) == set()


def test_templates_and_their_checksums_are_the_same_under_any_key_or_none(owner, tmp_path):
    model = model_tag(read_manifest(owner.state / "installed.bundle"))
    store, plain = TemplateStore(owner.state), TemplateStore(tmp_path)
    checksums = store.checksums(model)
    with pytest.raises(KeyMissingError):
        store.rows(model, checksums)
    fetch_key(owner.state)
    plain.add(model, store.rows(model, checksums))
    assert plain.checksums(model) == checksums
    assert dict(plain.vectors(model)) == dict(store.vectors(model))


def test_a_damaged_record_loses_nothing_and_takes_no_other_key(owner, known, stick):
    (owner.state / "encryption.json").write_text("{")
    assert "damaged" in owner.lines("status")[0]["alarms"]["key"]
    with pytest.raises(FacelatchError, match="does not have"):
        owner("encryption", "on", "--key-file", write_key(stick.with_name("wrong.key")))
    owner("encryption", "on", "--key-file", stick)
    forget_keys()
    assert contents(owner.state) == known


def test_a_record_that_cannot_be_read_stops_only_faces(owner):
    (record := owner.state / "encryption.json").unlink()
    record.mkdir()  # which fails for root too, as a bad block does
    owner("people", "revoke", "second")
    assert "encryption.json" in owner.lines("status")[0]["alarms"]["key"]


def test_a_changed_byte_is_damage_to_that_one_value(owner):
    fetch_key(owner.state)
    store = TemplateStore(owner.state)
    data = bytearray(store.path.read_bytes())
    data[data.index(b"FLATCH") + 40] ^= 1
    store.path.write_bytes(data)
    assert [vector for _, vector in store.vectors(None)].count(None) == 1


def test_a_password_typed_in_later_is_noticed_and_a_smart_locks_stays_readable(owner):
    settings = owner.state / "door.toml"
    settings.write_text(text := "[mqtt]\nhost = 'a'\nusername = 'b'\npassword = 'typed later'\n")
    assert doctor(owner.state).startswith("fail: the passwords")
    (upgrade_copy.folder(owner.state)).mkdir()
    (upgrade_copy.folder(owner.state) / "door.toml").write_text(text)
    owner("encryption", "on")
    assert not owner.holds(b"typed later")
    lock = "[smart_lock]\npreset = 'zigbee2mqtt'\ntopic = 'zigbee2mqtt/front'\n"
    settings.write_text(settings.read_text() + lock)
    owner("encryption", "on")
    assert Places.of(owner.state).read_config().mqtt.password == "typed later"
