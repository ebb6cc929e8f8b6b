"""A hub's and a door's service functions, joined by hand and with no broker."""

import shutil
import time

import pytest
from msgspec.structs import replace

from edge.control.daemon import _Setup
from edge.control.way_out import remember_way_out
from edge.domain.changes import Actor
from edge.domain.people import Person
from edge.domain.site_records import Membership, Stamp
from edge.interfaces.site.keys import new_hub_keys
from edge.service.context import Caller, Context
from edge.service.dispatch import carry_out
from edge.service.messages.door import GetStatus
from edge.service.messages.site import CreateSite, InviteDoor
from edge.service.messages.site_link import (
    DoorReport,
    FollowRules,
    NextFaceOffer,
    ReadUnsent,
    TakeReport,
)
from edge.service.site_codes import decode_invitation
from edge.service.site_faces import hold_for_hub
from edge.store.entries import PAGE, Entry, Query
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import Config, RelayConfig


def ask(door, request):
    return carry_out(door, Caller(Actor("owner"), time.monotonic()), request)


def opened(state):
    state.mkdir()
    return Context(Places.of(state), Config())


@pytest.fixture
def hub(tmp_path):
    hub = opened(tmp_path / "hub")
    ask(hub, CreateSite("hub", "127.0.0.1:1", "127.0.0.1:1", new_hub_keys()))
    return hub


@pytest.fixture
def door(hub, tmp_path):
    door, contact = opened(tmp_path / "door"), decode_invitation(ask(hub, InviteDoor("back")).code)
    door.live.change(Actor("test"), "", lambda r: replace(r, membership=Membership(contact)))
    return door


def write(door, *times):
    door.journal.append(Entry(None, float(each), True, "doorbell", "") for each in times)


def report(hub, door, entries=(), after=None):
    said = DoorReport(Stamp(), 0, "", ask(door, GetStatus()), {}, (), (), None, (), entries, after)
    return ask(hub, TakeReport(door.rules.membership.contact.door_id, said))


def sent_up(hub, door):
    end = report(hub, door)
    while entries := ask(door, ReadUnsent(end)):
        end = report(hub, door, entries, end)
    return [entry.time for entry in hub.journal.read(Query(limit=PAGE)) if entry.door]


def test_a_door_whose_card_was_rolled_back_doubles_no_entry(hub, door, tmp_path):
    write(door, *range(1, 500))
    shutil.copy(door.places.journal, tmp_path / "image")
    write(door, 500)
    sent_up(hub, door)
    shutil.copy(tmp_path / "image", door.places.journal)
    write(door, 501)
    assert sent_up(hub, door) == list(range(1, 502))


def test_a_door_that_was_restored_sends_what_its_backup_has_and_the_hub_lacks(hub, door):
    write(door, 1, 2)
    sent_up(hub, door)
    write(door, 3)
    entries = door.journal.read(Query())
    door.places.journal.unlink()
    door.journal.merge_restored(reversed(entries))
    write(door, 4)
    assert sent_up(hub, door) == [1, 2, 3, 4]


def test_an_entry_with_an_impossible_time_is_passed_over(hub, door):
    write(door, 1, 1e300, 2, 0)
    assert sent_up(hub, door) == [1, 2]


def test_a_hub_whose_journal_is_broken_still_answers(hub, door):
    hub.places.journal.unlink()
    hub.places.journal.mkdir()
    assert report(hub, door) is None


def test_a_hub_that_has_lost_its_doors_settings_is_still_a_door(hub):
    assert not _Setup.read(hub.places, None, mock_gpio=False).has_door
    remember_way_out(Config(relay=RelayConfig(pin=17, active_high=True)), hub.places)
    with pytest.raises(FacelatchError, match="must set"):
        _Setup.read(hub.places, None, mock_gpio=False)


def test_a_face_that_the_hub_refuses_holds_up_no_other(door):
    for name in ("Ann", "Bob"):
        hold_for_hub(door, Caller(Actor("owner"), 0), Person(name, name), [[b""]], teaches=False)
    first = ask(door, NextFaceOffer())
    second = ask(door, NextFaceOffer(refused=(first.id,)))
    assert {first.person_id, second.person_id} == {"Ann", "Bob"}


def test_an_expired_invitation_is_dropped(hub):
    ask(hub, InviteDoor("late", hours=1e-9))
    ask(hub, InviteDoor("timely"))
    ask(hub, FollowRules(None, False))
    assert [door.name for door in hub.rules.hub.doors.values()] == ["timely"]
