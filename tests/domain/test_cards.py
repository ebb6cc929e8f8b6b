"""A card in each of its forms."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.domain import edits
from edge.domain.credentials import DATA_BITS, Card, Reading, card_of, parse_card
from edge.domain.door.gate import Gate
from edge.domain.errors import UnreadableCardError
from edge.domain.events import Change, Deny, Unlock
from edge.domain.people import Person, Roster
from edge.domain.rules import Rules
from edge.service.masking import masked
from edge.system.errors import FacelatchError
from edge.system.moment import Moment

PRINTED, UID = "0444314222", "0x04A22B1A7C5D80"
NOW = Moment(100.0, None, "boot")
FRAMES = [
    *(f"123:45678/{bits}" for bits in (26, 32, 34, 35, 37)),
    *(f"6779:45678/{bits}" for bits in (32, 34, 37)),
    "7035:45678/34",
    "1234:456789/35",
    "1234:456789/37",
    f"{UID}/56",
    f"{UID}/58",
    "0x1A7C5D80/34",
    "0x7C5D80/26",
]
OPENS_FOR = {
    "123:45678": {"123:45678/26", "123:45678/32", "123:45678/34"},
    "123:45678/35": {"123:45678/35"},
    "6779:45678": {"6779:45678/32", "6779:45678/34"},
    "1a:7b:b2:6e": {"6779:45678/32", "6779:45678/34"},
    PRINTED: {"123:45678/26", "6779:45678/32", "6779:45678/34"},
    f"{PRINTED}/26": {"123:45678/26"},
    f"{PRINTED}/34": {"6779:45678/34"},
    "0461091438": {"123:45678/26", "7035:45678/34"},
    "1234:456789": {"1234:456789/35", "1234:456789/37"},
    f"{1234 << 19 | 456789}/37": {"1234:456789/37"},
    "04A22B1A7C5D80": {f"{UID}/56", f"{UID}/58"},
}


def edited(rules, name, **fields):
    return edits.edited(rules, rules.people[name], edits.Edit(**fields), by="", unix_time=0)


def holding(*cards):
    return edited(
        Rules(people=Roster(Person(n, n) for n in ("Ann", "Bob"))), "Ann", add_cards=cards
    )


def opens(rules, frame):
    gate = Gate(lambda event: None, lambda until: None, on_request=False)
    return gate.credential(Reading(parse_card(frame)), rules, NOW) is not None


@pytest.mark.parametrize(("typed", "frames"), OPENS_FOR.items())
def test_a_card_opens_for_its_own_frames_alone(typed, frames):
    rules = holding(typed)
    assert {frame for frame in FRAMES if opens(rules, frame)} == frames
    assert parse_card(str(parse_card(typed))) == parse_card(typed)


def test_no_frame_can_be_two_peoples_and_a_withdrawn_card_is_so_in_every_form():
    for first, frames in OPENS_FOR.items():
        for second in (each for each, others in OPENS_FOR.items() if frames & others):
            with pytest.raises(FacelatchError, match="belongs to Ann"):
                edited(holding(first), "Bob", add_cards=(second,))
            rules = edited(holding(first, second), "Ann", remove_cards=(first,))
            assert not rules.people["Ann"].cards
            assert not rules.withdrawn.isdisjoint(parse_card(first).keys)
            assert not any(opens(rules, frame) for frame in FRAMES)
    assert edited(holding("123:45678"), "Bob", add_cards=("123:45678/35",))


@given(st.sampled_from(list(DATA_BITS)), st.integers(min_value=0, max_value=1 << 56))
def test_any_frame_can_be_typed_back(bits, data):
    card = card_of(data % (1 << DATA_BITS[bits]) or 1, bits)
    assert parse_card(str(card)) == card
    assert parse_card(card.number).matches(card)


def test_a_stored_card_keeps_its_text_and_its_bytes():
    assert str(Card("6779:45678")) == "6779:45678"
    assert msgspec.json.encode(Card("1:1")) == b'{"type":"card","number":"1:1"}'


@pytest.mark.parametrize(
    "typed",
    [
        *("0", "0x0", "4294967296", "256:1/26", "4096:1/35", "1:1048576", "5000:600000", "1:1/33"),
        *("1:1/56", "DEADBEEF/26", f"{UID}/34", "0x0A001A7BB2", "04:A2:2B:1A:7C", "12345678901234"),
    ],
)
def test_what_no_reader_could_send_is_refused(typed):
    with pytest.raises(UnreadableCardError):
        parse_card(typed)


def test_a_reading_that_waited_opens_nothing_and_is_no_guess():
    said, rules = [], holding("1:1")
    gate = Gate(said.append, lambda until: None, on_request=False)
    for card in ("1:1", *["1:2"] * 9):
        assert gate.credential(Reading(Card(card), time=NOW.steady - 3), rules, NOW) is None
    assert set(said) == {Deny("stale")}
    assert isinstance(gate.credential(Reading(Card("1:1"), time=NOW.steady), rules, NOW), Unlock)


@pytest.mark.parametrize("typed", [UID, "de:ad:be:ef", "DEADBEEF", "1234:456789/35 AB-CD-EF-01"])
def test_a_viewer_sees_no_form_of_a_card(typed):
    change = Change(f"add cards {typed}, add groups staff", "owner")
    assert masked(change).reason == "add cards ***, add groups staff"
