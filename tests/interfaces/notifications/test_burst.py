import math

from edge.domain.notifications import Recipient
from edge.service.burst import (
    LONGEST_SECONDS,
    MOST_LINES,
    QUIET_SECONDS,
    REPEAT_SECONDS,
    Burst,
)
from edge.store.entries import Entry

PEOPLE = tuple(f"p{number}" for number in range(50))
PHONE = Recipient(
    id="n", name="n", service="", address="", events=("rings", "alarms"), people=PEOPLE
)


def ring(time, door=None):
    return Entry(1, time, True, "doorbell", "rung", door=door)


def arrival(time, person="not chosen", door=None):
    return Entry(1, time, True, "unlock", "face", person, door=door)


def stranger(time):
    return Entry(1, time, True, "deny", "no match", score=1.5)


def gathered(*entries, burst=None):
    burst = burst or Burst()
    for entry in entries:
        burst.add(entry, PHONE, entry.time)
    return burst


def test_a_ring_is_a_strangers_unless_someone_is_let_in_just_then():
    assert not gathered(ring(0), arrival(2)).items
    assert not gathered(arrival(0), ring(2)).items
    assert gathered(arrival(0), ring(20)).items
    assert gathered(ring(0), arrival(20)).items
    assert gathered(ring(0, "Back"), arrival(2)).items
    for order in ((stranger(0), ring(1)), (ring(0), stranger(0))):
        [item] = gathered(*order, arrival(2)).items
        assert (item.last.event, item.face) == ("doorbell", stranger(0))


def test_a_message_waits_for_a_lull_but_not_for_ever():
    assert Burst().due == math.inf
    assert gathered(ring(0), ring(1)).due == 1 + QUIET_SECONDS
    assert gathered(*map(ring, range(15))).due == LONGEST_SECONDS


def test_a_repeat_waits_and_anything_new_does_not():
    burst = gathered(ring(0))
    burst.mark_sent(4)
    assert gathered(ring(5), burst=burst).due == 4 + REPEAT_SECONDS
    assert gathered(arrival(12, "p1"), burst=burst).due == 12 + QUIET_SECONDS


def test_a_long_outage_makes_one_short_message_that_keeps_its_alarm():
    alarm = Entry(1, 0, True, "alarm", "forced open: it was")
    burst = gathered(alarm, *(arrival(time, PEOPLE[time % 50]) for time in range(5000)))
    lines = burst.shortlist()
    assert (len(burst.items), len(lines)) == (51, MOST_LINES)
    assert (lines[0].last, lines[-1].last.time, lines[-1].times) == (alarm, 4999, 100)
