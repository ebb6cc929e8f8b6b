"""What a client may ask of the door, and the answers. One JSON line each way.

Wherever a request has a person's `name`, their id will do.
"""

from datetime import date
from typing import Annotated, Literal

import msgspec

from edge.domain.edits import Edit
from edge.domain.events import Event
from edge.domain.imports.review import Review
from edge.domain.people import AuthMode, Consent, Standing
from edge.domain.rules import Mode
from edge.store import entries

MAX_HOLD_MINUTES = 24 * 60


class _Request(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    pass


class GetStatus(_Request, frozen=True):
    pass


class Status(msgspec.Struct, frozen=True, kw_only=True):
    running: bool
    released: bool = False
    door_open: bool | None = None
    """None without a door contact."""
    watching: bool = False
    mode: Mode
    hold_seconds_left: float | None = None
    hold_schedule: str | None = None
    may_hold: bool
    alarms: dict[str, str]
    people: int
    time: float
    time_zone: str | None
    clock: str | None
    """Who says that the time is right."""


class UnlockOnce(_Request, frozen=True):
    pass


class SetMode(_Request, frozen=True):
    mode: Mode
    minutes: Annotated[float, msgspec.Meta(gt=0, le=MAX_HOLD_MINUTES)] = 60
    may_end_lockdown: bool = True


class SetHoldSchedule(_Request, frozen=True):
    schedule: str
    """Empty for none."""
    seen: str | None = None
    """The schedule that the sender saw. If it is another by now, nothing changes."""


class TrustClock(_Request, frozen=True):
    pass


class SetClock(_Request, frozen=True):
    time: float | str
    """Unix time, or a date and a time as typed, on the site's clock."""


class ListPeople(_Request, frozen=True):
    name: str | None = None


class Listing(msgspec.Struct, frozen=True, gc=False):
    """A person, as a client may see them."""

    id: str
    name: str
    standing: Standing
    face: Literal["none", "waiting", "allowed"]
    entry: AuthMode
    schedule: str | None
    starts: str | None
    ends: str | None
    cards: tuple[str, ...]
    has_pin: bool
    consent: Consent | None
    ways_in: tuple[str, ...]
    """What would open the door for them, at a time when they may enter."""
    refusal: str | None
    """Why they would be refused right now."""
    enrolled_here: bool
    """The door keeps their portraits."""
    has_namesake: bool
    revision: str
    """A request that gives this as `seen` changes nothing if they have been changed since."""


class EditPerson(_Request, frozen=True):
    name: str
    edit: Edit
    new: bool = False
    seen: str | None = None
    namesake: bool = False
    """Add them even if someone else has that name."""


class Rename(_Request, frozen=True):
    name: str
    new_name: str
    seen: str | None = None


class AddFace(_Request, frozen=True):
    """Comes with a zip of photos and clips. It needs their consent."""

    name: str
    edit: Edit
    new: bool = False
    despite_likeness: bool = False
    """Save it even if it looks like someone else who is here."""
    despite_difference: bool = False
    """Save it even if it is unlike the face that it replaces."""
    preview: bool = False
    """Save nothing, and answer with the portraits."""
    seen: str | None = None
    namesake: bool = False


class Lookalike(msgspec.Struct, frozen=True):
    name: str
    barred: str | None
    """Whether they are "suspended", "revoked" or "expired"."""

    def __str__(self) -> str:
        if self.barred == "expired":
            return f"{self.name}, whose access has expired"
        return f"{self.name}, who is {self.barred}" if self.barred else self.name


class Enrolled(msgspec.Struct, frozen=True):
    person: Listing | None
    """None if nothing was saved: it was a preview, or no face was usable and beyond doubt."""
    portraits: int
    left_out: dict[str, str]
    """What was wrong with each file that was not used."""
    resembles: list[Lookalike]
    differs: bool
    """The face is unlike the one that it replaces."""
    preview: list[list[bytes]]
    """If asked for: the portraits as JPEG, file by file."""

    def is_doubted(self, request: AddFace) -> bool:
        """There is a doubt that the request does not override."""
        alike = bool(self.resembles) and not request.despite_likeness
        return alike or (self.differs and not request.despite_difference)


class GetPortraits(_Request, frozen=True):
    """The answer is a list of JPEGs."""

    name: str


class StartCapture(_Request, frozen=True):
    """Guided capture from the door's camera. No face opens the door while it lasts."""


class GetCapture(_Request, frozen=True):
    """The answer is a `Capture`, or None. One that is done is given only once."""


class GetView(_Request, frozen=True):
    """Waits a moment for a `View` that is newer than `after`. The answer is None without one."""

    after: float = 0


class GetEvents(_Request, frozen=True):
    """Waits a few seconds for events numbered above `after`. Without it, only gives `latest`."""

    after: int | None = None


class Happening(msgspec.Struct, frozen=True):
    time: float
    event: Event
    steady: float
    """The same moment on the monotonic clock."""


class News(msgspec.Struct, frozen=True):
    latest: int
    events: list[Happening]
    """The door keeps only the last few hundred. The journal has the rest."""


class Note(_Request, frozen=True):
    """For the journal: something that a client did by itself, such as a sign-in."""

    what: Annotated[str, msgspec.Meta(max_length=200)]


class SetStanding(_Request, frozen=True):
    name: str
    standing: Standing
    seen: str | None = None


class Forget(_Request, frozen=True):
    name: str
    seen: str | None = None


class EditHolidays(_Request, frozen=True):
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()


Holidays = list[date]


class Install(_Request, frozen=True):
    """Comes with the bundle's file."""

    file_name: str
    preview: bool = False
    """Change nothing, and say what would happen."""
    approval: str | None = None
    """Of what it widens: a `Review.approval`, or `APPROVE_ALL`."""


class Installed(msgspec.Struct, frozen=True):
    faces: int
    review: Review
    waiting: list[str]
    forgotten: int
    """How many of the bundle's people were left out."""
    ambiguous: list[str]
    """Names in the bundle that are left out, because several people here have them."""
    reused: list[str]
    """Those whose face in the bundle may be that of a forgotten namesake."""
    dropped: list[str]
    """Those who are no longer in the bundle, but still have a card or a PIN."""
    own_face: list[str]
    """Those in the bundle who keep the face that was taken at this door."""
    lost_face: list[str]
    """Those whose portraits are damaged."""


class ReadLog(_Request, frozen=True):
    query: entries.Query
    since: str | None = None
    until: str | None = None
    """Both as typed, on the site's clock."""


class Log(msgspec.Struct, frozen=True):
    entries: list[entries.Entry]
    time_zone: str | None


class ReadChanges(_Request, frozen=True):
    """The answer is the next page of the change log, as a list of `ChangeRecord`."""

    after: entries.Id = 0


class WriteBackup(_Request, frozen=True):
    """Comes with a pipe to write to. The answer is what the backup lacks, if anything."""


class Restore(_Request, frozen=True):
    """Comes with a pipe to read from."""

    preview: bool = False
    approval: str | None = None
    """Both as in `Install`."""


class Restored(msgspec.Struct, frozen=True):
    people: list[Listing]
    review: Review
    mode: Mode
    hold_schedule: str | None
    time_zone: str | None
    """The door's, afterwards."""
    backup_time_zone: str | None
    settings: bytes | None


Request = (
    GetStatus
    | UnlockOnce
    | SetMode
    | SetHoldSchedule
    | TrustClock
    | SetClock
    | ListPeople
    | EditPerson
    | Rename
    | AddFace
    | GetPortraits
    | StartCapture
    | GetCapture
    | GetView
    | GetEvents
    | Note
    | SetStanding
    | Forget
    | EditHolidays
    | Install
    | ReadLog
    | ReadChanges
    | WriteBackup
    | Restore
)


class Envelope(msgspec.Struct, frozen=True):
    request: Request
    through: Annotated[str, msgspec.Meta(max_length=100)] | None = None
    """What the client speaks for, such as "page". The journal adds the system user."""
    issued: float | None = None
    """When the owner asked, on the monotonic clock. None if nothing can have delayed it."""
