"""From the journal to a receiver, with the waits cut short."""

import base64
import re

import pytest
from standardwebhooks import Webhook

from edge.domain import events
from edge.domain.edits import Edit
from edge.service.deliveries import start_deliveries
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.notifications import (
    AddRecipient,
    EditRecipient,
    RemoveRecipient,
    SavedRecipient,
)
from edge.service.messages.people import EditPerson, Forget, Listing, Rename
from edge.store.entries import Entry
from tests.interfaces.notifications.receiver import KEY, receiving
from tests.rig.board import wait_until

RING = events.Doorbell()
STRANGER = events.Deny("no match", score=1.25)
FIRE = events.Alarm("fire", "the fire input is active")
OUTAGE = events.Alarm("notifications", "one is down")
JPEG = b"\xff\xd8 a face"


@pytest.fixture
def door(door, monkeypatch):
    for name, seconds in {
        "burst.QUIET_SECONDS": 0.05,
        "burst.REPEAT_SECONDS": 0,
        "outbox.FIRST_RETRY_SECONDS": 0.02,
        "outbox.LONGEST_RETRY_SECONDS": 0.1,
    }.items():
        monkeypatch.setattr(f"edge.service.{name}", seconds)
    start_deliveries(door.context)
    return door


def happen(door, *happenings, at=None):
    """All at once, so that no load on the machine can split the burst."""
    entries = [Entry.of(each, door.context.clock.time(), False, None) for each in happenings]
    journal = door.context.journal
    journal.append_from(at, entries) if at else journal.append(entries)


def arrival_of(door, name):
    [person] = door.owner.ask(EditPerson(name, Edit(), new=True), list[Listing])
    return events.Unlock("card", name, person_id=person.id)


def alarm(door):
    return door.owner.ask(GetStatus(), Status).alarms.get("notifications")


def test_a_burst_is_one_message_of_what_was_chosen(door, receiver):
    ann, bo = arrival_of(door, "Ann"), arrival_of(door, "Bo")
    happen(door, events.Alarm("tamper", "before it was set up"))
    door.owner.ask(AddRecipient("phone", receiver.address(), people=("Ann",)))
    door.owner.ask(Rename("Ann", "Anne"))
    door.context.gallery.visitors.hold(STRANGER, JPEG)
    happen(door, ann, bo, STRANGER, RING, RING, RING, FIRE, events.Clear("fire"))
    assert receiver.lines_of(1) == [
        "Opened for Anne",
        "Doorbell rang (3 times)",
        "Fire alarm",
        "Cleared: Fire alarm",
    ]
    assert receiver.taken[0].json["title"] == "facelatch: alarm"
    assert not receiver.taken[0].json["attachments"]

    door.owner.ask(EditRecipient("phone", events=("rings", "strangers"), pictures=True))
    happen(door, STRANGER, RING, events.Deny("wrong PIN"), FIRE)
    assert receiver.lines_of(2) == ["A stranger was refused", "Doorbell rang"]
    [picture] = receiver.taken[1].json["attachments"]
    assert base64.b64decode(picture["base64"]) == JPEG

    happen(door, ann, at="Workshop")
    assert receiver.lines_of(3) == ["Workshop: Opened for Anne"]


def test_a_line_has_its_time_and_an_old_one_its_date(door, receiver):
    door.owner.ask(AddRecipient("phone", receiver.address()))
    old = Entry.of(RING, 1_767_258_000, True, None)
    door.context.journal.append([old, Entry.of(FIRE, door.context.clock.time(), True, None)])
    first, second = receiver.lines_of(1)
    assert re.fullmatch(r"1 Jan.* 09:00 Doorbell rang", first)
    assert re.fullmatch(r"(.+ )?\d\d:\d\d Fire alarm", second)


@pytest.mark.parametrize(
    ("scheme", "option", "field", "expected"),
    [
        ("json", "", "message", "<b>*A*</b> [x](y) @\u200ball"),
        ("json", "?format=html", "message", "&lt;b&gt;*A*&lt;/b&gt;"),
        ("json", "?format=markdown", "message", r"\<b\>\*A\*\</b\> \[x\]\(y\)"),
        ("mmost", "", "text", r"\<b\>\*A\*\</b\> \[x\]\(y\)"),
    ],
)
def test_a_name_stays_text(door, receiver, scheme, option, field, expected):
    arrival = arrival_of(door, "<b>*A*</b> [x](y) @all")
    door.owner.ask(AddRecipient("a", receiver.address(scheme) + option, people=(arrival.person,)))
    happen(door, arrival)
    assert expected in receiver.wait_for(1)[0][field]


def test_a_dead_service_raises_an_alarm_and_later_gets_one_message(door, receiver):
    ann = arrival_of(door, "Ann")
    with receiving() as dead, receiving() as slow:
        dead.status = 503
        slow.may_answer.clear()
        door.owner.ask(AddRecipient("dead", dead.address() + "?optional=yes", people=("Ann",)))
        door.owner.ask(AddRecipient("slow", slow.address("http"), webhook=True))
        door.owner.ask(AddRecipient("sound", receiver.address()))
        happen(door, FIRE, ann)
        assert receiver.lines_of(1) == ["Fire alarm"]
        assert re.match(r"JSON \(n-\w+\): it answered HTTP 503", wait_until(lambda: alarm(door)))
        assert KEY not in alarm(door)
        happen(door, OUTAGE)
        assert receiver.lines_of(2) == ["Notifications are not getting through"]

        happen(door, *[RING] * 500, at="Gate")
        door.owner.ask(Forget("Ann"))
        tried = len(dead.refused)
        wait_until(lambda: len(dead.refused) > tried + 1)
        dead.status = 200
        assert dead.lines_of(1) == ["Fire alarm", "Gate: Doorbell rang (500 times)"]
        wait_until(lambda: not alarm(door))
        happen(door, events.Clear("notifications"), FIRE)
        assert dead.lines_of(2) == ["Fire alarm"]
        wait_until(lambda: "Cleared: Notifications" in str(receiver.wait_for(3)))
        door.owner.ask(RemoveRecipient("slow"))


def test_word_of_the_alarm_cannot_raise_it(door, receiver):
    receiver.status = 500
    door.owner.ask(AddRecipient("hook", receiver.address("http"), True, ("alarm", "clear")))
    happen(door, events.Clear("notifications"))
    wait_until(lambda: len(receiver.refused) > 4)
    assert not alarm(door)


def test_a_failing_journal_is_reported_without_it(door, receiver):
    door.owner.ask(AddRecipient("phone", receiver.address()))
    door.context.writer.failure = "the disk is full"
    door.context.outbox.wake()
    assert receiver.lines_of(1) == ["Trouble storing the journal"]


def test_a_webhook_gets_every_entry_in_order_through_an_outage(door, receiver):
    ann = arrival_of(door, "Ann")
    wanted = AddRecipient("hook", receiver.address("http"), True, ("unlock", "deny"))
    secret = door.owner.ask(wanted, SavedRecipient).secret
    door.context.gallery.visitors.hold(STRANGER, JPEG)
    receiver.status = 500
    happen(door, ann, RING, events.Deny("unknown card 123:45678"), *[STRANGER] * 120)
    wait_until(lambda: alarm(door))
    receiver.status = 200
    receiver.wait_for(122)
    calls = [Webhook(secret).verify(post.body, post.headers) for post in receiver.taken]
    assert [call["type"] for call in calls] == ["unlock"] + ["deny"] * 121
    assert (ids := [call["data"]["id"] for call in calls]) == sorted(set(ids))
    assert calls[0]["data"]["text"] == "Opened for Ann. By card."
    assert (calls[1]["data"]["reason"], calls[2]["data"]["picture"]) == ("unknown card ***", None)
    keys = [post.headers["webhook-id"] for post in receiver.taken]
    assert {post.headers["webhook-id"] for post in receiver.refused} == {keys[0]}
    assert not alarm(door)

    # A journal that starts afresh uses its ids again.
    door.owner.ask(EditRecipient("hook", pictures=True))
    door.context.places.journal.unlink()
    door.context.journal.append([Entry.of(STRANGER, 2e9, True, b"snapshot")])
    assert base64.b64decode(receiver.wait_for(123)[-1]["data"]["picture"]) == b"snapshot"
    assert len({post.headers["webhook-id"] for post in receiver.taken}) == 123
