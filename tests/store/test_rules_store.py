"""The two copies of the rules, their change log, and what damage does to them."""

import random
from datetime import date

import pytest
from msgspec.structs import replace

from edge.domain.changes import Actor, changes_between
from edge.domain.people import Standing
from edge.domain.rules import Rules
from edge.store.rules import RulesStore
from edge.store.rules_file import read_copy
from edge.system.places import Places
from tests.rig.people import edit, forget, installed, rename, stand


class Door:
    def __init__(self, folder):
        self.places, self.rules = Places.of(folder), Rules()
        self.store = RulesStore(self.places)
        self.copies = [folder / "rules.a", folder / "rules.b"]

    def change(self, how, *arguments, **options):
        old, new = self.rules, how(self.rules, *arguments, **options)
        changes = changes_between(old, new, Actor("owner", "page"), how.__name__, 5.0)
        self.rules = replace(new, generation=changes[-1].id)
        self.store.commit(old, self.rules, changes)


@pytest.fixture
def door(tmp_path):
    door = Door(tmp_path)
    door.change(installed, ["Ann", "Bob", "Cy"])
    door.change(edit, add_cards=("1:1", "2:2/34"), pin="492817", schedule="mon 09:00-17:00")
    door.change(edit, remove_cards=("1:1",))
    door.change(stand, Standing.SUSPENDED, "Bob")
    door.change(replace, holidays=frozenset({date(2027, 12, 25)}))
    return door


def test_either_copy_alone_is_current(door):
    assert [read_copy(path) for path in door.copies] == [door.rules] * 2


def test_copies_that_cannot_be_reached_do_not_pass_for_a_new_door(tmp_path):
    store = RulesStore(Places.of(tmp_path))
    assert not store.load().lost
    (tmp_path / "rules.a").symlink_to("rules.a")  # every look at it fails, as on a dying card
    assert store.load().lost


def test_the_log_says_who_changed_what_and_holds_no_pin(door):
    door.change(rename, "Ann", "Anna")
    log = door.store.changes(0, 100)
    assert [change.id for change in log] == list(range(1, door.rules.generation + 1))
    last = log[-1]
    assert (last.actor, last.time, last.person_id) == (
        Actor("owner", "page"),
        5.0,
        door.rules.people.find("Anna").id,
    )
    assert (last.before["name"], last.after["name"], "cards" in last.after) == (
        "Ann",
        "Anna",
        False,
    )
    assert [change.after["pin"] for change in log if "pin" in change.after] == [True]


def test_no_flipped_bit_and_no_cut_changes_what_a_copy_says(door):
    path, chance = door.copies[0], random.Random(0)
    sound = path.read_bytes()
    used = [place for place, byte in enumerate(sound) if byte]
    flipped = (
        sound[:place] + bytes([sound[place] ^ 1 << chance.randrange(8)]) + sound[place + 1 :]
        for place in (*range(100), *chance.sample(used, 900))
    )
    for damaged in (*flipped, *(sound[:end] for end in range(0, len(sound), 512))):
        path.write_bytes(damaged)
        assert read_copy(path) in (None, door.rules)


@pytest.mark.parametrize("damaged", [0, 1])
def test_a_change_mends_a_damaged_copy_and_keeps_the_log(door, damaged):
    path = door.copies[damaged]
    path.write_bytes(path.read_bytes().replace(b"suspended", b"allowed  "))
    assert RulesStore(door.places).load() == door.rules
    door.change(stand, Standing.REVOKED, "Cy")
    door.copies[1 - damaged].unlink()
    assert read_copy(path) == door.rules
    assert len(door.store.changes(0, 100)) == door.rules.generation


def test_a_rewrite_leaves_nothing_of_the_forgotten(door):
    door.change(rename, "Bob", "Robert")
    door.change(forget, "Robert")
    door.store.rewrite(door.rules)
    assert not any(
        name in path.read_bytes() for path in door.copies for name in (b"Bob", b"Robert")
    )
    assert len(door.store.changes(0, 100)) == door.rules.generation


def test_the_log_is_bounded(door, monkeypatch):
    monkeypatch.setattr("edge.store.rules.CHANGES_KEPT", 2)
    monkeypatch.setattr("edge.store.rules._SLACK", 2)
    assert door.store.needs_compacting(door.rules)
    door.store.rewrite(door.rules)
    assert not door.store.needs_compacting(door.rules)
    assert len(door.store.changes(0, 100)) == 2
    assert read_copy(door.copies[0]) == door.rules
