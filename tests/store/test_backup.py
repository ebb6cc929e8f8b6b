"""What a backup carries besides the people, on doors with no faces."""

import io
import time

import pytest

from edge.domain.changes import Actor
from edge.domain.edits import Edit
from edge.interfaces.client.piping import piped
from edge.service.context import Caller, Context
from edge.service.dispatch import carry_out
from edge.service.messages.imports import Install, Restore, WriteBackup
from edge.service.messages.people import EditPerson, Forget
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import Config


class Door:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.context = Context(Places.of(folder), Config())

    def ask(self, request, kind=None, file=None):
        return carry_out(self.context, Caller(Actor("owner"), time.monotonic(), file), request)

    def add(self, name, card):
        self.ask(EditPerson(name, Edit(add_cards=(card,)), new=True))

    def backup(self):
        self.ask(WriteBackup(), file=(file := io.BytesIO()))
        return file.getvalue()

    def restore(self, backup):
        self.ask(Restore(), file=io.BytesIO(backup))

    def additions(self):
        log = self.context.live.changes(0, 100)
        assert [change.id for change in log] == list(range(1, self.context.rules.generation + 1))
        return [c.after and c.after["name"] for c in log if c.action.startswith("added")]


@pytest.fixture
def old(tmp_path):
    door = Door(tmp_path / "old")
    door.add("Ann", "1:1")
    door.add("Bob", "2:2")
    return door


def test_the_change_log_moves_to_a_new_card_once(old, tmp_path):
    new = Door(tmp_path / "new")
    new.restore(first := old.backup())
    assert new.context.live.changes(0, 2) == old.context.live.changes(0, 2)
    old.add("Cy", "3:3")
    for backup in (old.backup(), old.backup(), first):
        new.restore(backup)
    new.context.live.rewrite()
    old.restore(new.backup())
    assert Door(tmp_path / "new").additions() == old.additions() == ["Ann", "Bob", "Cy"]


def test_no_restored_change_names_someone_who_is_forgotten(old, tmp_path):
    new = Door(tmp_path / "new")
    new.add("Bob", "4:4")
    new.ask(Forget("Bob"))
    new.restore(old.backup())
    assert new.additions() == [None, "Ann", None]


def test_the_log_is_read_backwards_and_by_person(old):
    live, ann = old.context.live, old.context.rules.people.find("Ann").id
    old.ask(EditPerson("Bob", Edit(consent=f'"person_id":"{ann}"')))
    assert [change.id for change in live.newest_changes(None, 2, [])] == [3, 2]
    assert [change.id for change in live.newest_changes(3, 5, [])] == [2, 1]
    assert [change.id for change in live.newest_changes(None, 5, [ann])] == [1]


@pytest.mark.parametrize("asked", [Install("film"), Restore()])
def test_a_wrong_stream_is_refused_from_its_first_bytes(old, asked):
    with (
        pytest.raises(BrokenPipeError),
        piped(old, asked, None, outgoing=True) as (pipe, answer),
    ):
        pipe.write(bytes(1 << 19))
    with pytest.raises(FacelatchError, match=r"no (bundle|backup)"):
        answer.result()
