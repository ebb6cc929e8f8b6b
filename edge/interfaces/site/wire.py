"""What a door and its hub say beside the manifest. The door asks, and the hub answers."""

import msgspec

from edge.domain.site_records import PartRef
from edge.service.messages.site_link import DoorReport, FaceOffer
from edge.store.templates import FaceOwner

CHUNK_BYTES = 1 << 19


class _Question(msgspec.Struct, frozen=True, tag=True):
    pass


class Report(_Question, frozen=True):
    report: DoorReport


class Receipt(msgspec.Struct, frozen=True):
    journal_end: float | None
    is_current: bool
    """The hub has nothing newer for this door."""
    manifest: bytes | None
    """If it has."""


class AskForUnlock(_Question, frozen=True):
    """The answer is who ordered one, or None."""


class UnlockDone(_Question, frozen=True):
    failure: str | None


class Chunk(_Question, frozen=True):
    """Of the offer with which a door joins."""

    offset: int
    data: bytes


class AskToJoin(_Question, frozen=True):
    """The answer is an `Admission`."""

    key: bytes
    password: str
    approval: str | None


class OfferFace(_Question, frozen=True):
    offer: FaceOffer


Question = Report | OfferFace | AskForUnlock | UnlockDone | Chunk | AskToJoin


class FaceShard(msgspec.Struct, frozen=True, array_like=True):
    fingerprint: bytes
    part: PartRef
    """A list of `Template`, as MessagePack."""


class FaceIndex(msgspec.Struct, frozen=True):
    model: str
    """Its tag."""
    model_parts: list[PartRef]
    shards: dict[int, FaceShard]


Template = tuple[str, FaceOwner, bytes]
