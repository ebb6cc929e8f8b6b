"""Taking snapshots and card numbers out of a viewer's answers. A card can be copied from its
number."""

import re
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from edge.domain.events import Change, Deny
from edge.service.messages.people import Listing
from edge.store.entries import Entry

_PART = r"(?:\d[\da-fx]*|[a-f][\da-f]|[\da-f]{8,})\b"  # of a card as it was typed, but no word
_CARDS_IN_TEXT = re.compile(rf"\b(cards?)\s+{_PART}(?:[\s:,/-]+{_PART})*", re.IGNORECASE)


def masked(answer: Any) -> Any:
    """Wherever they are in it, so that a new kind of answer is covered too."""
    match answer:
        case Listing():
            return replace(answer, cards=tuple(map(_last_digits, answer.cards)))
        case Entry():
            return replace(answer, reason=_hidden(answer.reason), has_picture=False, picture=None)
        case Change() | Deny():
            return replace(answer, reason=_hidden(answer.reason))
        case msgspec.Struct():
            return replace(answer, **{key: masked(v) for key, v in asdict(answer).items()})
        case list() | tuple():
            return type(answer)(map(masked, answer))
    return answer


def _last_digits(card: str) -> str:
    """Enough to tell one person's cards apart."""
    return f"***{card.partition('/')[0].rpartition(':')[2].zfill(2)[-2:]}"


def _hidden(text: str) -> str:
    return _CARDS_IN_TEXT.sub(r"\1 ***", text)
