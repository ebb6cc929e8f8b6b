"""From a reader's bits to cards and keys, and what becomes of the rest."""

from types import SimpleNamespace

import pytest

from edge.control.readers import ReaderInput
from edge.domain.credentials import parse_card
from edge.hardware.frames import decode
from edge.hardware.reader import Key, Unreadable
from edge.service.card_wait import CardWait

UID = f"{0x04A22B1A7C5D80:056b}"
WITH_PARITY = {
    "1:1/26": "1" + f"{1:08b}{1:016b}" + "0",
    "4660:43981/34": "1" + f"{0x1234ABCD:032b}" + "1",
    "118:1603/35": f"{0x60EC00C87:035b}",
    "1:262144/37": "0" + f"{1:016b}{1 << 18:019b}" + "1",
    "0:131072/37": "1" + f"{0:016b}{1 << 17:019b}" + "0",  # the bit that both checks cover
    "0x04A22B1A7C5D80/58": "1" + UID + "0",
}


@pytest.mark.parametrize(("card", "bits"), WITH_PARITY.items())
def test_a_card_is_read_and_any_one_wrong_bit_is_noticed(card, bits):
    assert decode(bits) == parse_card(card)
    for place, bit in enumerate(bits):
        wrong = decode(bits[:place] + "10"[int(bit)] + bits[place + 1 :])
        assert wrong == Unreadable(f"{len(bits)} bits with bad parity")
        assert decode(bits[:place] + bits[place + 1 :]) != parse_card(card)


def test_a_bare_uid_has_no_parity():
    assert decode(UID) == parse_card("04:a2:2b:1a:7c:5d:80/56")
    assert decode(f"{0xDEADBEEF:032b}") == parse_card("DEADBEEF/32")


def test_keys_come_in_four_bits_or_eight():
    assert list(map(decode, ["0111", "10000111", "1011", "01011010"])) == list(map(Key, "77#*"))
    for bits in ("1100", "00000111", "1", "", "1" * 33):
        assert isinstance(decode(bits), Unreadable)


def test_a_day_of_noise_is_reported_sparingly_and_without_its_bits():
    now, reports = SimpleNamespace(steady=0), []
    loop = SimpleNamespace(clock=lambda: now, card_wait=CardWait())
    reader = ReaderInput(loop, "card", reports.append)
    noise = decode(f"0{493817:024b}1")
    for now.steady in range(0, 86_400, 2):
        reader.hear(noise, now.steady)
    assert len(reports) == 5 + 143
    assert str(reports[-1]).startswith("the reader sent 26 bits with bad parity (and 299 more")
