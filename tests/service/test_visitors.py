"""What Home Assistant and the notifications learn of a visitor."""

import pytest

from edge.domain.events import Deny, Unlock, is_stranger
from edge.service import held_pictures

BOX = (1, 2, 3, 4)


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (Deny("no match", nearest="Ann", score=1.0, box=BOX), True),
        (Deny("uncover your face", nearest="Ann", score=0.0, box=BOX), True),
        (Deny("too dark", box=BOX), False),  # nobody was compared
        (Deny("too blurred", nearest="Ann", score=6.0, box=BOX, by="texture check"), False),
        (Deny("spoof", nearest="Ann", score=6.0, box=BOX, by="texture check"), False),
        (Deny("revoked", "Ann", "Ann", 6.0, BOX), False),
        (Deny("unknown card 1:2"), False),
        (Unlock("face", "Ann", 6.0, BOX), False),
    ],
)
def test_a_stranger_is_a_face_that_was_compared_and_not_recognised(event, expected):
    assert is_stranger(event) is expected


def test_each_event_has_its_own_picture_for_a_short_time(monkeypatch):
    held = held_pictures.VisitorPictures()
    first, second = (Deny("no match", score=1.0, box=(left, 2, 3, 4)) for left in (1, 200))
    held.hold(first, b"first")
    held.hold(second, b"second")
    assert [held.of(each) for each in (first, second, Unlock("card"))] == [
        b"first",
        b"second",
        None,
    ]
    later = held_pictures.time.monotonic() + 120
    monkeypatch.setattr(held_pictures.time, "monotonic", lambda: later)
    assert held.of(second) is None
