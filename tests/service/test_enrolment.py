"""Adding people at the door, with real faces."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from edge.domain.live_view import View
from edge.interfaces.client.connection import Client
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.scoring.normalisation import threshold
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.service.gallery_loader import load_gallery
from edge.service.messages.door import GetView
from edge.service.messages.history import GetEvents, News
from edge.system.errors import FacelatchError
from edge.system.settings.faces import FacePolicy
from tests.program import facelatch, identify, train
from tests.rig.board import Board, wait_until
from tests.service.test_commands import PASSPHRASE, Owner

CONSENT = ("--consent", "signed")


def photos(files):
    return [argument for file in files for argument in ("--photos", file)]


def opens_for(owner, *files):
    judge = Judge(load_gallery(owner.state / "installed.bundle"), FacePolicy())
    faces, people = (decide(judge, read_frames(f)).person for f in files), owner.rules().people
    return [face and people.holder(face).name for face in faces]


@pytest.fixture(scope="module")
def started(tmp_path_factory, models, orl):
    """A door that began with no one, and has had one person added."""
    folder = tmp_path_factory.mktemp("started")
    made = facelatch("starter", "-o", folder / "none", "--models", models, "--liveness", "off")
    assert made.returncode == 0, made.stderr
    owner = Owner(folder / "state")
    owner("install", folder / "none")
    owner("people", "add", "../Zoë", *photos(orl[4][:4]), *CONSENT, "--until", "2099-01-01")
    return owner.state


@pytest.fixture
def owner(tmp_path, started):
    return Owner(shutil.copytree(started, tmp_path / "state"))


def test_they_survive_a_bundle_and_a_backup_and_go_when_forgotten(
    owner, orl, orl_household, tmp_path
):
    assert owner.people()["../Zoë"]["ends"] == "2099-01-02 00:00"
    owner("install", orl_household.bundle)
    manifest = load_gallery(owner.state / "installed.bundle").manifest
    assert manifest.threshold == pytest.approx(threshold(manifest.stranger_rate, 4))
    owner("backup", tmp_path / "backup", typed=PASSPHRASE)
    new = Owner(tmp_path / "new")
    new("restore", tmp_path / "backup", "--yes", typed=PASSPHRASE)
    assert opens_for(new, orl[4][-1], orl[5][0], orl[0][-1]) == ["../Zoë", None, "first"]

    new("people", "export", tmp_path / "out")
    exported = sorted((tmp_path / "out").glob("*/*.jpg"))
    assert [path.parent.name for path in exported] == ["_._Zoë"] * 4
    portrait = exported[0].read_bytes()[-500:]
    assert new.holds(portrait)
    new("people", "forget", "../Zoë", "--yes")
    new("restore", tmp_path / "backup", "--yes", typed=PASSPHRASE)
    assert not new.holds(portrait)
    assert "../Zoë" not in new.templates()


def test_no_backup_or_bundle_brings_back_a_face_that_was_replaced(owner, orl, models, tmp_path):
    owner("backup", tmp_path / "backup", typed=PASSPHRASE)
    old = train(tmp_path, {"Zoe": orl[4][:4]}, models, "--liveness", "off")
    owner("people", "rename", "../Zoë", "Zoe")
    owner("people", "rename", "Zoe", "../Zoë")
    owner("people", "set", "../Zoë", *photos(orl[6][:4]), "--despite-difference")
    owner("restore", tmp_path / "backup", "--yes", typed=PASSPHRASE)
    owner("install", old)
    assert opens_for(owner, orl[4][-1], orl[6][-1]) == [None, "../Zoë"]


def test_a_bundle_has_portraits_only_when_asked(owner, orl, orl_household, models, tmp_path):
    assert load_bundle(orl_household.bundle).portraits == {}
    bundle = train(tmp_path, {"Bob": orl[6][:3]}, models, "--liveness", "off", "--portraits")
    owner("install", bundle, "--widen-access")
    assert opens_for(owner, orl[6][-1]) == ["Bob"]
    assert load_bundle(owner.state / "installed.bundle").portraits == {}
    owner("people", "export", tmp_path / "out")
    exported = [path.read_bytes() for path in sorted((tmp_path / "out/Bob").iterdir())]
    assert [[jpeg] for jpeg in exported] == load_bundle(bundle).portraits["Bob"]
    assert len(exported) == 3
    owner("people", "forget", "Bob", "--yes")
    assert not owner.holds(exported[0][-500:])


def test_train_reads_the_export(owner, orl, models, tmp_path):
    owner("people", "export", tmp_path / "out")
    options = ["-o", tmp_path / "bundle", "--models", models, "--liveness", "off"]
    assert facelatch("train", tmp_path / "out", *options).returncode == 0
    assert identify(tmp_path / "bundle", orl[4][-1])[0]["decision"] == "open"


def test_a_revoked_face_under_a_new_name_is_flagged(owner, orl):
    owner("people", "revoke", "../Zoë")
    again = ("people", "add", "Chloë", *photos(orl[4][5:8]), *CONSENT)
    with pytest.raises(FacelatchError, match=r"looks like \.\./Zoë, who is revoked"):
        owner(*again)
    assert (list(owner.people()), len(list(owner.state.glob("portraits*")))) == (["../Zoë"], 1)
    owner(*again, "--despite-likeness")
    assert owner.people()["Chloë"]["ways_in"] == ["face"]
    theirs, ours = owner.lines("log")[-2:]
    assert (theirs["person"], ours["person"]) == ("../Zoë", "Chloë")
    assert ours["reason"].endswith("despite its likeness to someone else (revoked)")
    owner("people", "set", "Chloë", "--until", "2020-01-01")
    with pytest.raises(FacelatchError, match=r"(?=.*Zoë, who is revoked).*Chloë, whose access has"):
        owner("people", "add", "Cleo", *photos(orl[4][5:8]), *CONSENT)


def test_a_stranger_takes_a_residents_place_only_if_the_owner_insists(owner, orl, orl_household):
    owner("install", orl_household.bundle)  # of "first", the door has a template and no portraits
    owner("people", "set", "first", *photos(orl[0][5:8]), *CONSENT)
    swap = ("people", "set", "second", "--photos", orl[7][0], *CONSENT)
    with pytest.raises(FacelatchError, match=r"unlike the one that second has.*despite-difference"):
        owner(*swap, "--despite-likeness")
    assert opens_for(owner, orl[0][-1], orl[1][-1], orl[7][0]) == ["first", "second", None]
    owner(*swap, "--despite-difference")
    assert opens_for(owner, orl[1][-1], orl[7][0]) == [None, "second"]
    assert "despite being unlike" in owner.lines("log")[-1]["reason"]


@pytest.mark.parametrize(("answer", "people"), [(b"n", 1), (b"y", 2)])
def test_a_terminal_shows_the_portraits_before_they_are_saved(owner, orl, answer, people):
    command = [sys.executable, "-m", "edge", "people", "add", "Bob", *photos(orl[6][:2]), *CONSENT]
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer + b"\n")
    done = subprocess.run([*command, "--state", owner.state], stdin=terminal, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    pictures, _ = done.stderr.decode().split("Is this Bob, in every picture?")
    assert pictures.count("\N{UPPER HALF BLOCK}") == 2 * 36 * 18
    assert len(owner.people()) == people


def test_someone_elses_photo_among_theirs_is_left_out(owner, orl, caplog):
    caplog.set_level("INFO")
    owner("people", "add", "Bob", *photos([*orl[6][:4], orl[7][0]]), *CONSENT)
    assert "left out 5" in caplog.text
    assert opens_for(owner, orl[6][-1], orl[7][1]) == ["Bob", None]


def test_no_face_or_no_consent_changes_nothing(owner, orl):
    before = {path.name: path.read_bytes() for path in owner.state.iterdir()}
    with pytest.raises(FacelatchError, match="no usable face"):
        owner("people", "set", "../Zoë", "--photos", __file__)
    with pytest.raises(FacelatchError, match="agreed"):
        owner("people", "set", "../Zoë", "--photos", orl[4][0], "--consent", "none")
    assert {path.name: path.read_bytes() for path in owner.state.iterdir()} == before


def test_from_the_camera_of_a_running_door_with_its_live_view(owner, visits, tmp_path):
    board = Board(tmp_path)
    board.film(visits["b"][0])
    door = Client(board.places, only_running=True)
    try:
        daemon = board.start("--mock-gpio")
        daemon.expect("ready")
        news = door.ask(GetEvents(), News)

        def faces():
            view = door.ask(GetView(), View | None)
            return [(face.person, face.refusal) for face in view.faces] if view else []

        wait_until(lambda: (None, "no match") in faces())
        began = time.monotonic()
        owner("people", "add", "Bea", "--camera", *CONSENT)
        assert daemon.expect("unlock")["person"] == "Bea"
        assert door.ask(GetView(), View).time > began
        owner("people", "suspend", "Bea")
        wait_until(lambda: ("Bea", "suspended") in faces())
        heard = door.ask(GetEvents(news.latest), News).events
        assert {"change", "unlock"} <= {happening.event.kind for happening in heard}
    finally:
        board.switch_off()
