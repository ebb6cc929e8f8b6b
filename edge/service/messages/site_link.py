"""What the site's own process asks of the control process, at a hub or at a door."""

import msgspec

from edge.domain.site.update import Manifest
from edge.domain.site_records import Membership, Stamp
from edge.service.messages.base import Request
from edge.service.messages.door import Status
from edge.store.entries import Entry

MAX_OFFER_BYTES = 2 << 30


class LinkRequest(Request, frozen=True):
    is_local = True


class StartEpoch(LinkRequest, frozen=True):
    """The answer is the epoch."""

    above: int = 0


class FollowRules(LinkRequest, frozen=True):
    """The changes after this generation, for which it may wait a moment."""

    after: int | None
    wait: bool


class RulesNews(msgspec.Struct, frozen=True):
    generation: int
    is_whole: bool
    records: list[tuple[str, msgspec.Raw]]
    """With null for one that is gone."""


class DoorReport(msgspec.Struct, frozen=True):
    """What a door tells its hub."""

    stamp: Stamp
    generation: int
    version: str
    status: Status
    uses: dict[str, int]
    removals: tuple[bytes, ...]
    held: tuple[str, ...]
    held_approval: str | None
    kept_out: tuple[str, ...]
    entries: list[Entry]
    entries_after: float | None
    """The time of the entry before them, or 0 for none. None if the door has yet to be told."""


class TakeReport(LinkRequest, frozen=True):
    """The answer is the time of the last entry that the hub has from that door, or 0. It is None
    if the hub cannot read its journal."""

    door_id: str
    report: DoorReport


class AdmitDoor(LinkRequest, frozen=True):
    """Comes with the door's offer."""

    door_id: str
    key: bytes
    password: str
    approval: str | None
    """None changes nothing."""


class Admission(msgspec.Struct, frozen=True):
    notes: list[str]
    approval: str
    needs_approval: bool
    barred: list[str]
    former_ids: dict[str, str]


class AwaitUnlocks(LinkRequest, frozen=True):
    """Waits a few seconds. The answer is the ids of doors with a new order to unlock."""


class ClaimUnlock(LinkRequest, frozen=True):
    """The answer is who gave the order, or None if it has lapsed. It is given only once."""

    door_id: str


class FinishUnlock(LinkRequest, frozen=True):
    door_id: str
    failure: str | None


class GetSiteRole(LinkRequest, frozen=True):
    pass


class SiteRole(msgspec.Struct, frozen=True):
    is_hub: bool
    membership: Membership | None


class ApplyRoster(LinkRequest, frozen=True):
    """Comes with JSON lines: a `RosterIndex`, and then all that is in these shards."""

    manifest: Manifest
    shards: tuple[int, ...]
    records: int
    """How many lines follow the index."""


class AdoptFaces(LinkRequest, frozen=True):
    """From a draft in the state directory: templates, and perhaps a model."""

    folder: str


class ReadUnsent(LinkRequest, frozen=True):
    """The answer is the door's next journal entries after the one with this time, or after 0."""

    after: float


class FaceOffer(msgspec.Struct, frozen=True):
    """A face that was added or taught at a door."""

    id: str
    person_id: str
    consent: str
    teaches: bool
    portraits: list[list[bytes]]


class NextFaceOffer(LinkRequest, frozen=True):
    """The answer is a `FaceOffer` that has yet to reach the hub, or None."""

    delivered: str | None = None
    """The id of one that has."""
    refused: tuple[str, ...] = ()
    """The ids of those that must wait."""


class TakeFaceOffer(LinkRequest, frozen=True):
    """Comes with a `FaceOffer`, as JSON."""

    door_id: str


class RenewLease(LinkRequest, frozen=True):
    pass
