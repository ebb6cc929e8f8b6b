"""Invitations, from the link to the approval, with real faces."""

import io
import shutil
import time

import pytest
from PIL import Image

from edge.domain.invitations import MOST_TRIES, GuestError
from edge.interfaces.client.backups import restore_backup
from edge.interfaces.client.faces import send_photos
from edge.service.messages.imports import Restore
from edge.service.messages.invitations import (
    AnswerInvitation,
    GetSentFace,
    OpenInvitation,
    Receipt,
    SentFace,
    Welcome,
)
from edge.system import clock
from edge.system.errors import FacelatchError
from tests.service.test_commands import Owner
from tests.service.test_enrolment import opens_for
from tests.service.test_teaching import door_of, plain_backup


@pytest.fixture
def owner(tmp_path, household_state, monkeypatch):
    monkeypatch.setattr(clock, "_ntp_is_synchronised", lambda: True)
    state = shutil.copytree(household_state, tmp_path / "state")
    (state / "door.toml").write_text("[web]\nlisten = '0.0.0.0:8443'\nnames = ['door.example.org']")
    return Owner(state)


def as_jpeg(path):
    jpeg = io.BytesIO()
    Image.open(path).save(jpeg, "JPEG", quality=95)
    return jpeg.getvalue()


def invite(owner, *arguments):
    page, secret = owner("invitations", "add", *arguments).strip().split("#")
    assert page == "https://door.example.org:8443/join"
    return secret


def send(owner, secret, files, agreed=True):
    named = [("photo", io.BytesIO(file)) for file in files]
    return send_photos(door_of(owner), AnswerInvitation(secret, agreed), named, Receipt)


def is_good(owner, secret):
    try:
        return bool(door_of(owner).ask(OpenInvitation(secret), Welcome))
    except GuestError:
        return False


def test_a_link_is_good_once_and_its_face_counts_only_once_approved(owner, orl, tmp_path):
    secret = invite(owner, "first")
    terms, backup = door_of(owner).ask(OpenInvitation(secret), Welcome).terms, plain_backup(owner)
    assert not owner.holds(secret.encode())
    failed = send(owner, secret, [as_jpeg(orl[7][0]), b"#EXTM3U"])
    assert failed == Receipt(False, {"2: photo": "not a photo"}, MOST_TRIES - 1)
    assert send(owner, secret, map(as_jpeg, orl[7][:3])).accepted
    assert opens_for(owner, orl[0][-1], orl[7][-1]) == ["first", None]
    restore_backup(door_of(owner), backup, Restore())
    assert not is_good(owner, secret)
    with pytest.raises(FacelatchError, match="Approve or decline it first"):
        invite(owner, "first")
    with pytest.raises(FacelatchError, match="unlike the one that first has"):
        owner("invitations", "approve", "first")
    owner("invitations", "approve", "first", "--despite-difference")
    assert opens_for(owner, orl[0][-1], orl[7][-1]) == [None, "first"]
    consent = owner.people()["first"]["consent"]
    assert (consent["note"], consent["by"]) == (" ".join(terms), "themselves, by invitation")
    assert (owner.lines("invitations", "list"), is_good(owner, secret)) == ([], False)


def test_only_the_approver_learns_of_a_likeness_and_forgetting_erases_the_face(owner, orl):
    receipt = send(owner, invite(owner, "Zoë", "--new"), map(as_jpeg, orl[1][5:8]))
    assert receipt == Receipt(True, {}, MOST_TRIES - 1)
    assert owner.people()["Zoë"]["ways_in"] == []
    with pytest.raises(FacelatchError, match="looks like second"):
        owner("invitations", "approve", "Zoë")
    portrait = door_of(owner).ask(GetSentFace("Zoë"), SentFace).portraits[0]
    pieces = [portrait[start : start + 100] for start in range(1000, 3000, 100)]
    assert any(map(owner.holds, pieces))
    owner("people", "forget", "Zoë", "--yes")
    assert not any(map(owner.holds, pieces))


def test_a_link_ends_when_replaced_revoked_expired_or_tried_too_often(owner, monkeypatch):
    replaced, revoked = invite(owner, "first"), invite(owner, "first")
    assert (is_good(owner, replaced), is_good(owner, revoked)) == (False, True)
    owner("invitations", "revoke", "first")
    assert not is_good(owner, revoked)
    assert '"invitation revoked"' in owner("audit", "--json")

    brief, tried = invite(owner, "second", "--until", "+1h"), invite(owner, "third")
    with pytest.raises(GuestError, match="only if you agree"):
        send(owner, tried, [], agreed=False)
    for _ in range(MOST_TRIES):
        with pytest.raises(GuestError, match="could not use"):
            door_of(owner).ask(AnswerInvitation(tried, True), Receipt)
    assert (is_good(owner, brief), is_good(owner, tried)) == (True, False)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "_ntp_is_synchronised", lambda: False)
        assert not is_good(owner, brief)
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 3600)
    assert not is_good(owner, brief)
    states = {each["name"]: each["state"] for each in owner.lines("invitations", "list")}
    assert states == {"second": "expired", "third": "locked"}


@pytest.mark.parametrize("until", ["2020-01-01", "+100d", "soon"])
def test_a_bad_expiry_adds_nobody(owner, until):
    with pytest.raises(FacelatchError, match=r"within 90 days|cannot read"):
        invite(owner, "Zoë", "--new", "--until", until)
    assert "Zoë" not in owner.people()


def test_a_damaged_file_does_not_keep_anyone_from_being_forgotten(owner):
    (owner.state / "invitations.db").write_bytes(b"no database" * 100)
    owner("people", "forget", "first", "--yes")
    assert is_good(owner, invite(owner, "second"))


def test_a_code_cannot_be_invited(owner):
    owner("people", "add", "Courier", "--new-pin", "--uses", "1")
    with pytest.raises(FacelatchError, match="only a code"):
        invite(owner, "Courier")
