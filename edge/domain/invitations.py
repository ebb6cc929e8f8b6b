"""An invitation: a link, good once, with which a member sends their own face and consent."""

import hashlib
import secrets
from enum import StrEnum

import msgspec

from edge.domain.people import Consent
from edge.system.errors import FacelatchError

LONGEST_DAYS = 90
MOST_TRIES = 10
FEWEST_PHOTOS, MOST_PHOTOS = 2, 8
MOST_BYTES = 60 << 20
AGREED_BY = "themselves, by invitation"


class GuestError(FacelatchError):
    """Its message tells nothing of the door or of anyone else, so a guest may read it."""


class State(StrEnum):
    OPEN = "open"
    EXPIRED = "expired"
    LOCKED = "locked"
    """Its tries are used up."""
    WAITING = "waiting"
    """It has been used, and the face waits for approval."""


class Invitation(msgspec.Struct, frozen=True):
    """A person has at most one."""

    person_id: str
    digest: str
    """Of its secret."""
    made: float
    expires: float
    tries: int = 0
    consent: Consent | None = None
    """Theirs, once they have sent a face."""
    door: str | None = None
    """On a site, a face that is taken at a door waits here too. This is that door's name."""
    teaches: bool = False
    """Its portraits would add to their face, and not replace it."""

    def state(self, unix_time: float) -> State:
        if self.consent:
            return State.WAITING
        if self.tries >= MOST_TRIES:
            return State.LOCKED
        return State.OPEN if unix_time < self.expires else State.EXPIRED


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def digest_of(secret: str) -> str:
    """A fast hash will do: nobody can try 192 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()


def terms(*, snapshots: bool) -> list[str]:
    """What a member agrees to. It becomes their record of consent, word for word."""
    recorded = "the time, with a picture of my face," if snapshots else "the time"
    return [
        "The door may use my face to recognise me and let me in.",
        "For that it keeps portraits cut from my photos, and a template made from them. It does "
        "not keep the photos. Its administrators may add pictures of me from the door's camera.",
        f"It records my name and {recorded} whenever it recognises me.",
        "Its administrators can see all this, back it up, and share it with their other doors.",
        "I can withdraw my consent at any time, by asking them to erase me.",
    ]
