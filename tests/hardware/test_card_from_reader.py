"""Adding a card by holding it to the reader."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge.domain.credentials import Card
from edge.service.card_wait import CardWait
from edge.service.messages.cards import AddCardFromReader
from edge.service.messages.people import Listing, ListPeople
from edge.system.errors import FacelatchError
from tests.rig.board import PATIENCE, wait_until
from tests.rig.porch import D0, D1, Porch

HID_35, PIN = f"{0x60EC00C87:035b}", 493817


def waiting(porch, *words):
    command = porch.board.python(
        "-m", "edge", "people", *words, "--card-from-reader", "--state", porch.board.state
    )
    assert "Show the card" in command.stderr.readline()
    return command


def test_the_card_is_added_and_opens_nothing_while_it_is_read(board):
    porch = Porch(board, parts='keypad = "card"\n')
    porch.start("fault")
    porch.add("Ann", 1, pin=str(PIN))

    command = waiting(porch, "add", "Bob")
    porch.show_card(PIN)  # Ann comes home meanwhile
    assert porch.daemon.expect("unlock", "deny")["person"] == "Ann"
    mark = porch.mark()
    board.send_bits(D0, D1, HID_35)
    wait_until(lambda: len(porch.owner.ask(ListPeople(), list[Listing])) == 2)
    board.send_bits(D0, D1, HID_35)  # it is still at the reader
    assert "card 118:1603/35" in command.communicate(timeout=PATIENCE)[0]

    command = waiting(porch, "set", "Bob")
    porch.show_card(1)
    assert "belongs to Ann" in command.communicate(timeout=PATIENCE)[1]
    command = waiting(porch, "set", "Bob")
    command.send_signal(signal.SIGINT)
    command.wait(PATIENCE)
    with pytest.raises(FacelatchError, match="not known here"):
        porch.owner.ask(AddCardFromReader("Cy"))
    with pytest.raises(FacelatchError, match="no card was shown"):
        porch.owner.ask(AddCardFromReader("Bob", seconds=0.1))

    assert porch.refusal(2) == "unknown card or PIN"
    assert [kind for kind in porch.daemon.kinds()[mark:] if kind in ("unlock", "deny")] == ["deny"]
    board.send_bits(D0, D1, HID_35)
    assert porch.daemon.expect("unlock", "deny")["person"] == "Bob"


def test_one_wait_takes_one_card_that_was_shown_after_it_began():
    wait, card, before = CardWait(), Card("1:1", 26), time.monotonic()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(wait.next_card, PATIENCE)
        wait_until(lambda: wait._wanted)
        with pytest.raises(FacelatchError, match="waiting for another"):
            wait.next_card(1)
        assert not wait.takes(card, before)
        assert wait.takes(card, now := time.monotonic())
    assert answer.result() == card
    assert not wait.takes(Card("1:2", 26), now)
    assert [wait.takes(card, now + later) for later in (2, 4, 6, 10)] == [True, True, True, False]


def test_a_wait_in_vain_says_what_the_reader_sent():
    wait = CardWait()
    threading.Timer(0.1, wait.missed, ["33 bits"]).start()
    with pytest.raises(FacelatchError, match="sent 33 bits"):
        wait.next_card(0.5)
