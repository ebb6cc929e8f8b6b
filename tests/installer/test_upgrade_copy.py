"""The copy of the state that an upgrade keeps."""

import os
import shutil
import time

import pytest

from edge.service.going_back import changes_since_upgrade
from edge.store import upgrade_copy
from edge.system.errors import FacelatchError
from edge.system.places import Places
from tests.service.test_commands import Owner


def keep(state):
    upgrade_copy.begin(state)
    upgrade_copy.finish(state)
    return upgrade_copy.folder(state)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def owner(tmp_path):
    owner = Owner(tmp_path)
    owner("people", "add", "Annabel", "--card", "12:345")
    owner("people", "add", "Bob", "--card", "12:346")
    return owner


def test_the_copy_is_private_and_holds_what_changed_while_it_was_made(owner, monkeypatch):
    monkeypatch.setattr(upgrade_copy, "_SETTLED_SECONDS", 0)  # or all would be copied twice
    (owner.state / "portraits-gone.zip").write_bytes(b"a face")
    upgrade_copy.begin(owner.state)
    assert not upgrade_copy.folder(owner.state).exists()
    owner("people", "revoke", "Bob")
    (owner.state / "portraits-gone.zip").unlink()
    upgrade_copy.finish(owner.state)
    copy = upgrade_copy.folder(owner.state)
    assert contents(copy) == contents(owner.state)
    assert not any(path.stat().st_mode & 0o077 for path in (copy, *copy.iterdir()))


def test_with_no_room_it_refuses_and_keeps_the_last_copy(owner, monkeypatch):
    kept = contents(copy := keep(owner.state))
    full = shutil.disk_usage(owner.state)._replace(free=1 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    with pytest.raises(FacelatchError, match="no room"):
        upgrade_copy.begin(owner.state)
    assert contents(copy) == kept


@pytest.mark.parametrize("make", [keep, upgrade_copy.begin])
def test_forgetting_someone_deletes_it(owner, make):
    make(owner.state)
    owner("people", "forget", "Annabel", "--yes")
    assert not owner.holds(b"Annabel")
    assert not list(owner.state.glob("before-upgrade*"))


@pytest.mark.parametrize(("days", "stays"), [(6, True), (8, False), (-8, False)])
def test_the_door_deletes_it_after_a_week(owner, days, stays):
    copy = keep(owner.state)
    os.utime(copy, (0, time.time() - days * 86400))
    owner("people", "list")
    assert copy.exists() == stays


def test_going_back_names_each_change_that_it_undoes(owner):
    places = Places.of(owner.state)
    keep(owner.state)
    assert changes_since_upgrade(places) == ([], True)
    owner("people", "revoke", "Bob")
    [change], is_all = changes_since_upgrade(places)
    assert (change.subject, change.after["standing"], is_all) == ("Bob", "revoked", True)
    for name in ("rules.a", "rules.b"):
        (owner.state / name).write_bytes(b"damaged")
    assert changes_since_upgrade(places) == ([], False)


def test_going_back_keeps_the_journal_and_the_present_keys(owner):
    (owner.state / "portraits-old.zip").write_bytes(b"a face")
    (owner.state / "some.key").write_bytes(b"old")
    keep(owner.state)
    owner("people", "add", "Cy", "--card", "12:347")
    (owner.state / "portraits-old.zip").rename(owner.state / "portraits-new.zip")
    (owner.state / "some.key").write_bytes(b"new")
    journal = owner.lines("log")
    upgrade_copy.put_back(Places.of(owner.state))
    assert [path.name for path in owner.state.glob("portraits-*")] == ["portraits-old.zip"]
    assert (owner.state / "some.key").read_bytes() == b"new"
    assert owner.people().keys() == {"Annabel", "Bob"}
    assert [entry["id"] for entry in owner.lines("log")] == [entry["id"] for entry in journal]
