"""Keypads that collect a PIN and send it as one card."""

import json

import pytest

from edge.domain.credentials import Card
from edge.hardware.keypad import pins_in
from edge.system.errors import FacelatchError
from tests.rig.board import PATIENCE
from tests.rig.porch import Porch

PIN, MISTYPED = 493817, 493818


def start(board, settings):
    porch = Porch(board, parts=settings)
    porch.start("fault")
    porch.add("Ann", 1, pin=str(PIN))
    return porch


def assert_never_told(porch, *numbers):
    porch.journal()  # all of it is on disk now
    told = json.dumps([event | {"time": 0} for event in porch.daemon.events]).encode()
    told += porch.board.places.journal.read_bytes()
    for number in numbers:
        assert str(number).encode() not in told
        assert "{}:{}".format(*divmod(number, 1 << 16)).encode() not in told


@pytest.mark.parametrize(
    ("number", "pins"),
    [
        ("9:64497", {"654321", "0654321", "00654321"}),
        ("0:4938", {"004938", "0004938", "00004938"}),
        ("255:65535", {"16777215"}),
        ("57005:48879", {"3735928559"}),
    ],
)
def test_the_pins_that_a_card_may_be(number, pins):
    assert set(pins_in(Card(number))) == pins


def test_pins_and_cards_both_open_and_neither_is_told(board):
    porch = start(board, 'keypad = "card"\n')
    porch.add("Bob", 2, pin="049381")
    for number, person, reason in [(PIN, "Ann", "pin"), (49381, "Bob", "pin"), (2, "Bob", "card")]:
        porch.show_card(number)
        event = porch.daemon.expect("unlock", "deny")
        assert (event["event"], event["person"], event["reason"]) == ("unlock", person, reason)
    porch.add("Cy", 49381)
    assert porch.refusal(49381) == "card or PIN of two people"
    assert porch.refusal(MISTYPED) == "unknown card or PIN"
    assert_never_told(porch, PIN, MISTYPED)


def test_a_pin_that_the_keypad_cannot_send_is_refused(board):
    porch = start(board, 'keypad = "card"\n')
    for pin in ("16777216", "000493818", "493817493012"):
        with pytest.raises(FacelatchError, match="6 or 7 digits"):
            porch.add("Bob", 2, pin=pin)
    porch.add("Bob", 2, pin="16777215")
    porch.show_card(16777215)
    assert porch.daemon.expect("unlock", "deny")["person"] == "Bob"


def test_guessing_pauses_the_right_pin_too(board):
    porch = start(board, 'keypad = "card"\n')
    for guess in range(5):
        assert porch.refusal(MISTYPED + guess) == "unknown card or PIN"
    assert porch.refusal(PIN) == "too many tries"
    porch.type_keys(f"{PIN}#")
    assert porch.daemon.expect("unlock", "deny")["reason"] == "too many tries"


def test_a_keypad_of_unknown_kind_tells_no_pin_and_the_owner_can_still_learn_a_card(board):
    porch = start(board, "")
    assert [porch.refusal(number) for number in (PIN, MISTYPED)] == ["unknown card or PIN"] * 2
    porch.enter(1)

    owner = board.python("-m", "edge", "setup", "--card", "--state", board.state)
    assert "Show the card" in owner.stderr.readline()
    porch.show_card(123 << 16 | 45678)
    assert owner.communicate(timeout=PATIENCE) == ("123:45678/26\n", "")
    assert_never_told(porch, PIN, MISTYPED, 123 << 16 | 45678)


def test_where_keys_come_one_by_one_a_card_is_never_a_pin(board):
    assert start(board, 'keypad = "keys"\n').refusal(PIN) == "unknown card 7:35065"
