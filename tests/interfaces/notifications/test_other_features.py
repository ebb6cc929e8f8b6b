"""Where notifications meet an upgrade's copy, and a guest's consent."""

from edge.domain import events
from edge.service.going_back import changes_since_upgrade
from edge.service.invitations import present_terms
from edge.service.messages.notifications import AddRecipient, EditRecipient
from edge.store import upgrade_copy
from edge.store.entries import Entry
from edge.store.journal_cursor import JournalCursor


def test_going_back_does_not_claim_to_undo_a_recipient(door, receiver):
    places = door.context.places
    door.owner.ask(AddRecipient("before", receiver.address("http"), webhook=True))
    upgrade_copy.begin(places.state)
    upgrade_copy.finish(places.state)
    door.owner.ask(AddRecipient("after", receiver.address("http"), webhook=True))
    assert changes_since_upgrade(places) == ([], True)


def test_a_journal_that_goes_back_is_not_sent_again(door):
    places, journal = door.context.places, door.context.journal

    def ring(*times, clock_known=True):
        journal.append(Entry.of(events.Doorbell(), 2e9 + at, clock_known, None) for at in times)

    door.context.writer.flush()
    ring(1, 2)
    earlier = places.journal.read_bytes()
    ring(3, 4)
    cursor = JournalCursor(journal, places.state, "n-1", journal.ends()[1])
    places.journal.write_bytes(earlier)
    ring(5, 6, 7)
    assert [entry.time - 2e9 for entry in cursor.unread()] == [5, 6, 7]

    places.journal.unlink()
    ring(0, clock_known=False)
    assert len(cursor.unread()) == 1


def test_a_guest_is_told_of_pictures_that_go_to_a_recipient(door, receiver):
    door.owner.ask(AddRecipient("hook", receiver.address("http"), webhook=True))
    assert "picture of my face" not in str(present_terms(door.context))
    door.owner.ask(EditRecipient("hook", pictures=True))
    assert "picture of my face" in str(present_terms(door.context))
