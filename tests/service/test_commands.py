"""The owner's commands, on real files, with and without a daemon."""

import csv
import io
import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

import pyrage
import pytest
from typer.testing import CliRunner

from edge.domain.errors import AmbiguousNameError
from edge.domain.names import id_from_name
from edge.interfaces.cli.main import build_app
from edge.interfaces.client.connection import Client
from edge.recognition.enrolment.household import pack_templates
from edge.service.gallery_loader import load_gallery
from edge.service.messages.people import Forget, Listing, ListPeople
from edge.store.entries import Entry
from edge.store.journal import Journal
from edge.store.rules import RulesStore
from edge.store.templates import TemplateStore
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import JournalConfig
from tests.rig.board import Board

PASSPHRASE = "corrèct horse\n"


class Owner:
    def __init__(self, state):
        self.state = state

    def __call__(self, *arguments, typed=None):
        arguments = [*map(str, arguments), "--state", str(self.state)]
        return CliRunner().invoke(build_app(), arguments, typed, catch_exceptions=False).stdout

    def lines(self, *arguments):
        return [json.loads(line) for line in self(*arguments, "--json").splitlines()]

    def people(self):
        return {person["name"]: person for person in self.lines("people", "list")}

    def journal(self):
        return Journal(self.state / "journal.db", JournalConfig())

    def templates(self):
        """By the name of each face's holder."""
        gallery, people = load_gallery(self.state / "installed.bundle"), self.rules().people
        rows = zip(gallery.manifest.people, pack_templates(gallery.matcher.templates), strict=True)
        return {people.holder(face).name: vector for face, vector in rows}

    def rules(self):
        return RulesStore(Places.of(self.state)).load()

    def holds(self, needle):
        files = [path for path in self.state.rglob("*") if path.is_file()]
        return any(needle in path.read_bytes() for path in files)


@pytest.fixture(scope="module")
def installed(tmp_path_factory, orl_household):
    state = tmp_path_factory.mktemp("installed")
    Owner(state)("install", orl_household.bundle)
    return state


@pytest.fixture
def owner(tmp_path, installed):
    return Owner(shutil.copytree(installed, tmp_path / "state"))


def entry(time=1_800_000_000.0, event="unlock", person=None, **fields):
    return Entry(None, time, True, event, "face", person, **fields)


def test_a_person_is_added_changed_and_revoked_and_each_step_is_journalled(owner):
    owner("people", "add", "Zoë", "--pin", "--card", "12:345", typed="492817\r\n")
    owner("people", "set", "zoë", "--schedule", "sat 9am-1pm", "--consent", "Zoë signed")
    zoe = owner.people()["Zoë"]
    assert (zoe["ways_in"], zoe["schedule"]) == (["card", "pin"], "sat 09:00-13:00")
    assert zoe["consent"]["note"] == "Zoë signed"
    assert not owner.holds(b"492817")
    owner("people", "revoke", "Zoë")
    owner("people", "allow", "Zoë")
    assert owner.people()["Zoë"]["ways_in"] == []
    assert len(owner.lines("log", "--person", "ZOË", "--kind", "change")) == 4
    assert {stat.S_IMODE(path.stat().st_mode) for path in owner.state.iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["people", "revoke", "nobody"], "not known here"),
        (["people", "add", "First"], "already here"),
        (["people", "add", "a\x1b[2Jb"], "printable"),
        (["people", "set", "first"], "nothing to change"),
        (["people", "set", "first", "--schedule", ""], "write 'always'"),
        (["people", "set", "first", "--from", "2027-05-02", "--until", "2027-05-01"], "after"),
        (["people", "set", "first", "--card", "1:1", "--until", "soon"], "year first"),
        (["people", "forget", "first"], "nothing was changed"),
        (["people", "holidays", "--remove", "2027-12-25"], "not among"),
        (["mode", "hold-open"], "continuous_duty"),
        (["mode", "lockdown", "--minutes", "5"], "other modes neither"),
        (["unlock"], "not running"),
        (["log", "--kind", "unlocked"], "Choose from"),
        (["install", __file__], "test_commands.py is damaged"),
        (["restore", __file__], "no backup"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(owner, arguments, cause):
    before = {path.name: path.read_bytes() for path in owner.state.iterdir()}
    with pytest.raises(FacelatchError, match=cause):
        owner(*arguments)
    assert {path.name: path.read_bytes() for path in owner.state.iterdir()} == before


def test_a_mistyped_directory_is_not_taken_for_a_door(tmp_path):
    with pytest.raises(FacelatchError, match="no door"):
        Owner(tmp_path / "typo")("mode", "lockdown")
    assert list(tmp_path.iterdir()) == []


def test_rules_from_a_later_release_are_neither_obeyed_nor_overwritten(owner):
    with closing(sqlite3.connect(owner.state / "rules.a")) as database:
        database.executescript("PRAGMA user_version = 3; PRAGMA application_id = 3")
    assert {person["refusal"] for person in owner.people().values()} == {"rules damaged"}
    with pytest.raises(FacelatchError, match="later facelatch"):
        owner("people", "allow", "first")


def test_forgetting_leaves_no_trace_and_no_bundle_or_backup_undoes_it(
    owner, orl_household, tmp_path
):
    original = owner.templates()
    templates = [original["first"][100:164]]
    pictures = [b"portrait" * 900, b"unnamed!" * 900]
    owner.journal().append(
        [
            entry(person=id_from_name("first"), picture=pictures[0]),
            entry(event="deny", nearest="first", picture=pictures[1]),
            entry(person="second", picture=b"kept"),
        ]
    )
    traces = [b"first", b"portraitportrait", b"unnamed!unnamed!", *templates]
    owner("backup", tmp_path / "old.backup", typed=PASSPHRASE)
    assert all(map(owner.holds, traces))
    with (owner.state / "templates.db").open("rb") as old_blocks:
        assert "earlier backups" in owner("people", "forget", "first", "--yes")
        assert not any(old_blocks.read())
    assert not any(map(owner.holds, traces))

    owner("install", orl_household.bundle)
    owner("restore", tmp_path / "old.backup", "--yes", typed=PASSPHRASE)
    assert not any(map(owner.holds, traces))
    assert list(owner.people()) == ["second", "third"]
    assert len(owner.lines("log", "--kind", "unlock")) == 2
    assert owner.holds(b"kept")
    assert owner.templates() == {name: original[name] for name in ("second", "third")}


def test_a_door_that_has_forgotten_everyone_runs_and_refuses(owner, orl_household, tmp_path):
    for name in owner.people():
        Client(Places.of(owner.state)).ask(Forget(name))
    board = Board(tmp_path)
    daemon = board.start("--mock-gpio", "--camera", orl_household.resident_clip)
    assert daemon.finish() == 0
    assert (daemon.events[0]["people"], daemon.events[-1]["reason"]) == (0, "no match")


def test_a_backup_moves_the_whole_door_and_is_shown_first(owner, tmp_path):
    (owner.state / "door.toml").write_text("relay.pulse_seconds = 2\n")
    owner("people", "set", "first", "--pin", typed="492817")
    owner("people", "suspend", "second")
    owner("people", "holidays", "--add", "2027-12-25")
    owner.journal().append(entry(time=1e9 + count, picture=b"jpeg") for count in range(1200))
    entries = owner.lines("log")
    file, new = tmp_path / "door.backup", Owner(tmp_path / "new")
    owner("backup", file, typed=PASSPHRASE)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not any(word in file.read_bytes() for word in (b"second", b"pulse_seconds", b".onnx"))

    with pytest.raises(FacelatchError, match="passphrase is wrong"):
        new("restore", file, "--yes", typed="another passphrase")
    with pytest.raises(FacelatchError, match="nothing was changed"):
        new("restore", file, typed=PASSPHRASE)
    assert new.people() == {}
    decomposed = "\ufeffcorre\u0300ct horse\r\n"
    shown = new("restore", file, "--yes", "--settings", tmp_path / "door.toml", typed=decomposed)
    assert "suspended" in shown
    assert new.people() == owner.people()
    assert new("people", "holidays") == "2027-12-25 Saturday\n"
    assert (tmp_path / "door.toml").read_text() == "relay.pulse_seconds = 2\n"
    without_ids = [[line | {"id": 0} for line in log] for log in (entries, new.lines("log")[:-1])]
    assert without_ids[0] == without_ids[1]
    assert new.templates() == owner.templates()


def test_a_backup_is_a_plain_age_file_and_is_refused_if_cut(owner, tmp_path):
    owner("backup", file := tmp_path / "door.backup", typed=PASSPHRASE)
    plain = pyrage.passphrase.decrypt(file.read_bytes(), PASSPHRASE.strip())
    assert "journal.jsonl" in zipfile.ZipFile(io.BytesIO(plain)).namelist()
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(FacelatchError, match="damaged"):
        owner("restore", file, "--yes", typed=PASSPHRASE)


def test_namesakes_are_told_apart_by_id_and_a_rename_keeps_everything(owner):
    owner("people", "set", "first", "--card", "1:1")
    before = owner.people()["first"]
    owner("people", "rename", "first", "second")
    with pytest.raises(AmbiguousNameError) as error:
        owner("people", "revoke", "second")
    assert all(person_id in owner("people") for person_id in error.value.ids)
    [now] = owner.lines("people", "list", before["id"])
    assert now == before | {"name": "second", "has_namesake": True}
    assert [e["person"] for e in owner.lines("log", "--person", now["id"])] == ["second"] * 2
    change = json.loads(owner("log", "--changes").splitlines()[-1])
    assert (change["before"]["name"], change["after"]["name"]) == ("first", "second")
    owner("people", "add", "third", "--namesake")
    owner("people", "forget", now["id"], "--yes")
    assert not owner.holds(b"first")
    assert [p["name"] for p in owner.lines("people", "list")] == ["second", "third", "third"]


def test_with_both_copies_lost_the_faces_wait_under_their_names(owner):
    for name in ("rules.a", "rules.b"):
        (owner.state / name).write_bytes(b"rot")
    owner("people", "allow", "second")
    refusals = {name: person["refusal"] for name, person in owner.people().items()}
    assert refusals == dict.fromkeys(("first", "third"), "waiting for approval") | {"second": None}
    assert len(owner.templates()) == 3


def test_damaged_templates_are_never_used_and_an_install_mends_them(owner, orl_household):
    sound, store = owner.templates(), TemplateStore(owner.state)
    content = store.path.read_bytes()
    for damaged in (content.replace(sound["first"][100:108], bytes(8)), b"rot" * 999):
        store.path.write_bytes(damaged)
        with pytest.raises(FacelatchError, match="damaged"):
            owner.templates()
        owner("install", orl_household.bundle)
        assert owner.templates() == sound


def test_a_huge_file_and_a_huge_manifest_are_refused_before_any_copy(owner, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.service.bundles.spooled", None)
    for size in (5 << 30, 500 << 20):
        with (tmp_path / "film.mkv").open("wb") as sparse:
            sparse.truncate(size)
        with pytest.raises(FacelatchError, match=r"film\.mkv is (no bundle|damaged)"):
            owner("install", tmp_path / "film.mkv")
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("manifest.json", bytes(20 << 20))
    with pytest.raises(FacelatchError, match="manifest has more than"):
        owner("install", tmp_path / "bomb")


def test_the_log_filters_in_the_sites_time_zone_and_pages(owner, monkeypatch):
    monkeypatch.setattr("edge.interfaces.client.pages.PAGE", 7)
    (owner.state / "door.toml").write_text("site.time_zone = 'Asia/Tokyo'")
    midnight_in_tokyo = 1_803_826_800  # 1 March 2027
    owner.journal().append(
        entry(midnight_in_tokyo + 3600 * hour, person="first") for hour in range(-30, 60)
    )
    day = owner("log", "--since", "2027-03-01", "--until", "2027-03-01").splitlines()
    assert [line[:16] for line in day] == [f"2027-03-01 {hour:02}:00" for hour in range(24)]
    everything = owner.lines("log", "--person", "first")
    assert len(everything) == 90
    assert owner.lines("log", "--person", "first", "-n", 20) == everything[-20:]
    assert owner.lines("log", "--kind", "deny,fault") == []


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "007", '=a";=b'])
def test_a_name_stays_text_in_a_spreadsheet(owner, name):
    owner.journal().append([entry(person=name, score=-1.5)])
    text = owner("log", "--csv", "-n", 1)
    [row] = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert (text[0], row["person"], row["score"]) == ("\ufeff", "'" + name, "-1.5")


def test_a_snapshot_is_saved_privately(owner, tmp_path):
    owner.journal().append([entry(picture=b"jpeg")])
    owner("log", "--picture", owner.lines("log")[-1]["id"], tmp_path / "face.jpg")
    assert (tmp_path / "face.jpg").read_bytes() == b"jpeg"
    assert stat.S_IMODE((tmp_path / "face.jpg").stat().st_mode) == 0o600
    with sqlite3.connect(owner.state / "journal.db") as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)


def test_a_running_door_is_followed_and_its_socket_is_for_its_group_alone(
    owner, orl_household, tmp_path
):
    board = Board(tmp_path)
    board.state = owner.state = owner.state.rename(tmp_path / ("a-long-name" * 12))
    board.configure("journal.snapshots = true")
    board.film(orl_household.resident_clip)
    try:
        board.start("--mock-gpio").expect("unlock")
        assert stat.S_IMODE((owner.state / "control.sock").stat().st_mode) == 0o660
        arguments = ["log", "--follow", "--json", "--kind", "unlock", "--state", owner.state]
        lines = map(json.loads, board.python("-m", "edge", *arguments).stdout)
        assert next(lines)["has_picture"]
        owner("unlock")
        assert next(line for line in lines if line["reason"] == "command")["by"]
        owner("backup", tmp_path / "live.backup", typed=PASSPHRASE)
        owner("people", "revoke", "first")
        owner("restore", tmp_path / "live.backup", "--yes", typed=PASSPHRASE)
        running = Client(Places.of(owner.state), only_running=True)
        assert running.ask(ListPeople("first"), list[Listing])[0].refusal == "revoked"
    finally:
        board.switch_off()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to own files as another user")
def test_root_leaves_no_file_that_the_daemon_could_not_read():
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, 65534, 65534)
        command = [sys.executable, "-m", "edge", "mode", "lockdown", "--state", folder]
        subprocess.run(command, check=True, capture_output=True)
        assert {path.stat().st_uid for path in Path(folder).iterdir()} == {65534}


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_a_damaged_bundle_spoils_neither_a_backup_nor_an_erasure(owner, tmp_path):
    flip_a_bit(owner.state / "installed.bundle")
    owner("people", "revoke", "second")
    owner("backup", tmp_path / "door.backup", typed=PASSPHRASE)
    new = Owner(tmp_path / "new")
    new("restore", tmp_path / "door.backup", "--yes", typed=PASSPHRASE)
    assert new.people() == owner.people()
    owner("people", "forget", "first", "--yes")
    assert not owner.holds(b"first")


def test_a_later_backup_adds_its_entries_in_order_and_widens_only_when_told(owner, tmp_path):
    new = Owner(tmp_path / "new")
    (owner.state / "door.toml").write_text("site.time_zone = 'Asia/Tokyo'")
    for card, name in enumerate(("first", "second"), 1):
        owner("people", "set", name, "--card", card)
        owner("backup", tmp_path / name, typed=PASSPHRASE)
        shown = new("restore", tmp_path / name, "--yes", typed=PASSPHRASE)
    assert [line["person"] for line in new.lines("log") if line["person"]] == ["first", "second"]
    assert "JST" in new("clock")
    assert "Widens access:\n  second: card 0:2" in shown
    assert new.people()["second"]["cards"] == []
    new("restore", tmp_path / "second", "--yes", "--widen-access", typed=PASSPHRASE)
    assert new.people() == owner.people()
