"""Forgetting someone deletes the snapshots that could be theirs, and no other visitor's."""

import shutil
import subprocess
import sys

import pytest

from calibration.demo.film import porch
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.snapshot import snapshot
from edge.service import gallery
from edge.service.gallery import Gallery
from edge.store.entries import Entry, Query
from edge.store.journal import Journal, JournalError
from edge.system.errors import FacelatchError
from tests.service.test_commands import PASSPHRASE, Owner

STRANGERS = {f"stranger {number}" for number in range(4, 13)}


@pytest.fixture(scope="module")
def visited(tmp_path_factory, orl_household, orl):
    """A door whose journal holds refused visits, each with a snapshot and named by its reason."""
    detector = Detector(load_bundle(orl_household.bundle).networks.detector)

    def picture(photo, light=1.0, masked=False):
        pixels = porch(photo)
        face = detector.find(pixels, 60)[0]
        if masked:
            pixels[round(face.landmarks[2, 1]) :] = 200
        return snapshot((pixels * light).astype("uint8"), face)

    pictures = {name: picture(orl[int(name.split()[1])][0]) for name in sorted(STRANGERS)} | {
        "damaged": b"no JPEG",
        "first": picture(orl[0][7]),
        "first, masked": picture(orl[0][8], masked=True),
        "first, dim": picture(orl[0][9], light=0.2),
        "first, dark": picture(orl[0][9], light=0.03),
        "newcomer": picture(orl[3][9]),
    }
    owner = Owner(tmp_path_factory.mktemp("visited"))
    owner("install", orl_household.bundle)
    owner.journal().append(
        Entry(None, float(number), False, "deny", who, nearest="first", picture=jpeg)
        for number, (who, jpeg) in enumerate(pictures.items())
    )
    return owner.state


@pytest.fixture
def owner(visited, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "SCREENING_SECONDS", 200)  # for a busy test machine
    return Owner(shutil.copytree(visited, tmp_path / "state"))


def pictured(owner):
    return {entry.reason for entry in owner.journal().read(Query()) if entry.has_picture}


def assert_only_strangers_stay(owner):
    assert pictured(owner) <= STRANGERS | {"newcomer"}
    assert len(pictured(owner)) >= 5


def test_their_refused_visits_go_and_most_strangers_stay(owner):
    owner("people", "forget", "first", "--yes")
    assert_only_strangers_stay(owner)


def test_the_door_compares_them_without_loading_numpy(owner):
    script = (
        "import atexit, sys; from edge.interfaces.cli.main import main;"
        "from edge.service import gallery; gallery.SCREENING_SECONDS = 200;"
        "atexit.register(lambda: print('numpy' in sys.modules)); main()"
    )
    forget = ["people", "forget", "first", "--yes", "--state", owner.state]
    assert subprocess.check_output([sys.executable, "-c", script, *forget]).endswith(b"False\n")
    assert_only_strangers_stay(owner)


def test_with_no_face_to_compare_all_go(owner):
    owner("people", "add", "Plumber", "--card", "1:2")
    owner("people", "forget", "Plumber", "--yes")
    assert pictured(owner) == set()


def test_what_is_not_compared_in_time_goes(owner, monkeypatch):
    monkeypatch.setattr(gallery, "SCREENING_SECONDS", 0.01)
    owner("people", "forget", "first", "--yes")
    assert pictured(owner) == set()


@pytest.mark.parametrize(("part", "step"), [(Gallery, "erase"), (Journal, "erase")])
def test_an_erasure_that_is_cut_short_is_finished(owner, monkeypatch, part, step):
    def fail(*arguments):
        raise JournalError("the power failed.")

    with monkeypatch.context() as patch:
        patch.setattr(part, step, fail)
        with pytest.raises(FacelatchError, match="not yet erased"):
            owner("people", "forget", "first", "--yes")
    assert "first" in pictured(owner)
    assert list(owner.people()) == ["second", "third"]
    assert pictured(owner) <= STRANGERS | {"newcomer"}
    assert list(owner.templates()) == ["second", "third"]


def test_a_backup_from_before_they_were_added_does_not_bring_theirs_back(owner, orl, tmp_path):
    owner("backup", tmp_path / "door.backup", typed=PASSPHRASE)
    owner("people", "add", "Zoë", "--consent", "signed", "--photos", orl[3][0])
    owner("people", "forget", "Zoë", "--yes")
    (owner.state / "journal.db").unlink()
    owner("restore", tmp_path / "door.backup", "--yes", typed=PASSPHRASE)
    assert "newcomer" in [entry["reason"] for entry in owner.lines("log")]
    assert "newcomer" not in pictured(owner)


def test_a_backup_from_after_they_were_forgotten_keeps_the_strangers(owner, tmp_path):
    owner("people", "forget", "first", "--yes")
    owner("backup", tmp_path / "door.backup", typed=PASSPHRASE)
    new = Owner(tmp_path / "new")
    new("restore", tmp_path / "door.backup", "--yes", typed=PASSPHRASE)
    assert_only_strangers_stay(new)
