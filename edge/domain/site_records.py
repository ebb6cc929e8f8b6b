"""What a hub keeps about its doors, and what a door keeps about its hub. Both hold keys."""

import msgspec
from msgspec.structs import replace

from edge.domain.audience import Audience
from edge.domain.groups import Groups
from edge.domain.people import Standing

_EPOCHS_KEPT = 200


class Stamp(msgspec.Struct, frozen=True, array_like=True, order=True):
    """Orders all that a hub ever sends. Each start of the hub is a new, later epoch."""

    epoch: int = 0
    serial: int = 0
    token: bytes = b""
    """Shows that the hub began this epoch."""


class PartRef(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """An encrypted piece of a roster or a model, on the broker."""

    digest: bytes
    """Its SHA-256, which is also its name."""
    key: bytes


class SiteDoor(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    key: bytes
    """For all that passes between this door and the hub."""
    password: str
    """For the broker."""
    everyone: bool = False
    """It admits people whom no group names it for."""
    invited_until: float | None = None
    """None once it has joined. Until then, the key and the password are the invitation's."""
    lockdown: int = 0
    """A number that differs for each order, or 0."""
    approval: str | None = None
    """Of the widenings that the door has held back."""
    uses_counted: dict[str, int] = {}
    """By person: how many of their uses at this door have been taken off."""

    def audience(self, groups: Groups) -> Audience:
        return Audience.of(self.name, groups, everyone=self.everyone)


class HubKeys(msgspec.Struct, frozen=True):
    signing_key: bytes
    public_key: bytes
    certificate: bytes
    """The broker's, as DER."""
    tls_key: str
    """As PEM."""
    secret: bytes
    password: str


class Hub(msgspec.Struct, frozen=True):
    name: str
    """Of its own door, which admits everyone but those who came with another door."""
    listen: str
    address: str
    """Both as HOST:PORT. The doors dial the second."""
    keys: HubKeys
    doors: dict[str, SiteDoor] = {}
    removed: tuple[str, ...] = ()
    """The ids of doors that were cut off."""
    stale_seconds: float | None = None
    """For how long a door admits people without word from the hub. None is for ever."""
    epoch: int = 0
    """0 while the hub is not running."""
    lineage: tuple[tuple[int, int], ...] = ()
    """Earlier epochs, each with the last generation of it that these rules include."""

    def with_epoch_closed(self, generation: int) -> "Hub":
        """Approvals end with it, or a backup of one would approve the same widening again."""
        if not self.epoch:
            return self
        doors = {key: replace(door, approval=None) for key, door in self.doors.items()}
        lineage = (*self.lineage, (self.epoch, generation))[-_EPOCHS_KEPT:]
        return replace(self, epoch=0, lineage=lineage, doors=doors)


class Contact(msgspec.Struct, frozen=True):
    """How one door reaches its hub, and knows it."""

    address: str
    certificate: bytes
    hub_key: bytes
    door_id: str
    name: str
    key: bytes
    password: str


class Membership(msgspec.Struct, frozen=True):
    contact: Contact
    stamp: Stamp = Stamp()
    generation: int = 0
    """The hub's, as of `stamp`."""
    shards: tuple[bytes, ...] | None = None
    """The start of each one's digest. None unless the roster is exactly what they say."""
    faces: PartRef | None = None
    model: str | None = None
    """The tag of the one that `faces` has."""
    model_in_doubt: bool = False
    """The hub has lost changes, and has not said since which model it has."""
    held: tuple[str, ...] = ()
    held_approval: str | None = None
    """Widenings from a hub that had lost changes, and what approves them."""
    lockdown: int = 0
    """The hub's last order."""
    locked_by_hub: bool = False
    """If not, the hub cannot end the lockdown."""
    suspended: dict[str, Standing] = {}
    """Those whom this door's operator has suspended, each with their standing at the hub."""
    uses: dict[str, int] = {}
    """By person: how many of their limited uses were made here."""
    removals: tuple[bytes, ...] = ()
    """The hub's word that it removed a door, kept in case the hub forgets."""
    kept_out: tuple[str, ...] = ()
    """The ids of those whom the hub sends, though they were forgotten here."""
    former_ids: dict[str, str] = {}
    """For each id that joining replaced, the one that the site has for that person."""
