"""Teaching a face more pictures, with real faces."""

import shutil

import msgspec
import numpy as np
import pytest

from calibration.demo.film import porch, write_film
from edge.domain.events import Deny, is_stranger
from edge.domain.teaching import MOST_TAUGHT
from edge.domain.verdict import Check, Reason, Verdict
from edge.interfaces.client.backups import restore_backup
from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.track import Track
from edge.recognition.enrolment.portraits import tight_portrait
from edge.recognition.enrolment.teaching import most_varied
from edge.recognition.visit.judge import Judge
from edge.service import held_pictures
from edge.service.messages.history import GetPicture
from edge.service.messages.imports import Restore, WriteBackup
from edge.service.messages.teaching import GetRefusal, ListTaught, Refusal, TaughtPicture
from edge.store.entries import Entry
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.faces import FacePolicy
from edge.vision.refusal_portraits import PortraitTaker
from tests.program import train
from tests.rig.board import Board, wait_until
from tests.service.test_commands import Owner
from tests.service.test_enrolment import CONSENT, opens_for, photos

INSIST = ("--despite-difference", "--despite-likeness")


@pytest.fixture
def owner(tmp_path, household_state):
    return Owner(shutil.copytree(household_state, tmp_path / "state"))


def door_of(owner):
    return Client(Places.of(owner.state))


def taught(owner, name):
    return [each.picture for each in door_of(owner).ask(ListTaught(name), list[TaughtPicture])]


def face_of(owner, name):
    return owner.rules().people.find(name).face, owner.templates()[name]


def plain_backup(owner):
    with piped(door_of(owner), WriteBackup(), str | None, outgoing=False) as (pipe, _):
        return [pipe.read()]


def test_a_trained_face_stays_taught_through_restores_and_an_undo_is_exact(owner, orl, tmp_path):
    untaught, before = face_of(owner, "first"), plain_backup(owner)
    owner("people", "teach", "first", "--photos", orl[0][7])
    once = face_of(owner, "first")
    assert (once[0].id != untaught[0].id, once[1] != untaught[1]) == (True, True)
    restore_backup(door_of(owner), before, Restore())
    assert face_of(owner, "first") == once

    new = Owner(tmp_path / "new")
    restore_backup(door_of(new), plain_backup(owner), Restore())
    assert face_of(new, "first") == once
    [picture] = taught(new, "first")
    new("people", "teach", "first", "--undo")
    assert face_of(new, "first") == untaught
    assert not new.holds(picture[-500:])
    owner("people", "forget", "first", "--yes")
    assert not owner.holds(picture[-500:])
    assert not owner.holds(untaught[1][:500])


def test_taught_pictures_outlast_a_new_model_and_a_new_label(owner, orl, shared, tmp_path):
    owner("people", "add", "Bob", *photos(orl[6][:3]), *CONSENT)
    owner("people", "teach", "Bob", "--photos", orl[6][7])
    owner("people", "teach", "first", "--photos", orl[0][7])
    owner("people", "rename", "first", "Ann")
    pictures = {name: taught(owner, name) for name in ("Ann", "Bob")}
    options = ("--liveness", "off", "--verifier", "dlib")
    bundle = train(tmp_path, {"Ann": orl[0][:3]}, shared / "models", *options)
    owner("install", bundle, "--widen-access")
    assert {name: taught(owner, name) for name in pictures} == pictures
    assert opens_for(owner, orl[0][7], orl[6][7], orl[3][0]) == ["Ann", "Bob", None]
    trained = load_bundle(bundle).matcher.templates.blocks.tobytes()
    assert not owner.templates()["Ann"].startswith(trained)
    owner("people", "teach", "Ann", "--photos", orl[0][7], "--undo")
    assert owner.templates()["Ann"].startswith(trained)


def test_a_full_set_makes_room_and_an_undo_brings_back_what_gave_way(owner, orl):
    owner("people", "teach", "second", *photos(orl[1][:9]))
    full, pictures = face_of(owner, "second"), taught(owner, "second")
    owner("people", "teach", "second", "--photos", orl[1][9])
    assert (len(pictures), len(taught(owner, "second"))) == (MOST_TAUGHT, MOST_TAUGHT)
    assert taught(owner, "second")[0] not in pictures
    owner("people", "teach", "second", "--undo")
    assert face_of(owner, "second") == full


def test_the_older_of_the_two_likest_pictures_gives_way():
    signatures = np.eye(MOST_TAUGHT + 1, dtype=np.float32)
    signatures[5] = signatures[2]
    assert 2 not in most_varied(signatures, new=1)
    signatures[-1] = signatures[2] = np.eye(MOST_TAUGHT + 1)[2]
    assert MOST_TAUGHT in most_varied(signatures, new=1)


def test_someone_elses_picture_is_taught_only_if_the_owner_insists(owner, orl):
    before = {path.name: path.read_bytes() for path in owner.state.iterdir()}
    with pytest.raises(FacelatchError, match=r"unlike the one that first has.*looks like second"):
        owner("people", "teach", "first", "--photos", orl[1][7], "--despite-difference")
    with pytest.raises(FacelatchError, match="nothing has been taught"):
        owner("people", "teach", "first", "--undo")
    assert {path.name: path.read_bytes() for path in owner.state.iterdir()} == before
    owner("people", "teach", "first", "--photos", orl[1][7], *INSIST)
    assert "despite its likeness to someone else" in owner.lines("log")[-1]["reason"]


def test_a_snapshot_is_taught_unless_a_liveness_check_refused_its_visit(owner, orl, orl_household):
    pixels = porch(orl[0][7])
    face = Judge(load_bundle(orl_household.bundle), FacePolicy()).detector.find(pixels, 60)[0]
    picture = tight_portrait(pixels, face)
    refused = [
        (0, "spoof", Check.TEXTURE),
        (100, "turn your head", Check.DEPTH),
        (200, "no match", None),
        (205, "missed the prompt", Check.CHALLENGE),
        (300, "no match", None),
    ]
    owner.journal().append(
        Entry(1000 + place, 1.8e9 + time, True, "deny", reason, score=2.0, by=by, picture=picture)
        for place, (time, reason, by) in enumerate(refused)
    )
    for entry in range(1000, 1004):
        with pytest.raises(FacelatchError, match="a liveness check refused"):
            owner("people", "teach", "first", "--entry", entry, *INSIST)
    assert [entry["id"] for entry in owner.lines("people", "refusals")] == [1004]
    owner("people", "teach", "first", "--entry", 1004)
    assert taught(owner, "first") == [picture]
    with pytest.raises(FacelatchError, match="already been taught"):
        owner("people", "teach", "first", "--entry", 1004)


@pytest.mark.parametrize(("still", "is_live"), [("T1", True), ("F1", False), ("F2", False)])
def test_an_unknown_face_gives_a_portrait_only_if_it_is_live(trio_bundle, shared, still, is_live):
    judge, taker = Judge(load_bundle(trio_bundle), FacePolicy()), PortraitTaker()
    frame = next(read_frames(next((shared / "data/spoof").glob(f"*{still}*"))))
    track = Track(judge.detector.find(frame.pixels, 60)[0], frame)
    taker.follow([track])
    mismatch = Verdict(Reason.NO_MATCH, 0, "a", 1.0, track.face.box)
    assert bool(taker.report(mismatch, judge).portrait) == is_live
    taker.report(Verdict(Reason.SPOOF, 0, "a", 1.0, track.face.box, check=Check.TEXTURE), judge)
    assert taker.report(mismatch, judge).portrait is None


def test_only_the_latest_portraits_are_held_and_only_for_a_day(monkeypatch):
    held = held_pictures.RefusalPortraits()
    for time in range(held_pictures.MOST_HELD + 1):
        held.hold(b"%d" % time, time, time + 0.1)
    assert [held.of(time) for time in (0.05, 1.05, 1.5)] == [None, b"1", None]
    tomorrow = held_pictures.time.monotonic() + 86_400
    monkeypatch.setattr(held_pictures.time, "monotonic", lambda: tomorrow)
    assert held.of(1.05) is None


def test_a_refusal_at_a_running_door_is_taught_from_memory(owner, orl, tmp_path):
    """A stranger plays a resident whom the door cannot recognise."""
    board, door = Board(tmp_path), door_of(owner)
    write_film(tmp_path / "visit.avi", [(porch(orl[3][0]), 1.0)])
    board.film(tmp_path / "visit.avi")
    try:
        daemon = board.start("--mock-gpio")
        refused = msgspec.convert(daemon.expect("deny", reason="no match"), Deny)
        assert is_stranger(refused)
        assert not owner.holds(door.ask(GetPicture(refused), bytes)[-500:])
        entry = wait_until(lambda: owner.lines("people", "refusals"))[-1]["id"]
        picture = door.ask(GetRefusal(entry), Refusal).picture
        with pytest.raises(FacelatchError, match="unlike"):
            owner("people", "teach", "first", "--entry", entry)
        assert not owner.holds(picture[-500:])
        owner("people", "teach", "first", "--entry", entry, *INSIST)
        assert taught(owner, "first") == [picture]
        owner("people", "teach", "first", "--entry", entry, "--undo")
        owner("people", "forget", "third", "--yes")
        with pytest.raises(FacelatchError, match="no picture of that visit"):
            door.ask(GetRefusal(entry), Refusal)
        assert door.ask(GetPicture(refused), bytes | None) is None
        assert not owner.holds(picture[-500:])
    finally:
        board.switch_off()
