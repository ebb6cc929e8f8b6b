"""Where the door's news is sent, and which of it."""

import msgspec

RINGS, STRANGERS, ALARMS = "rings", "strangers", "alarms"
TOPICS = (RINGS, STRANGERS, ALARMS)
"""What a message can be about, besides a chosen person's arrival."""
USUAL_TOPICS = (RINGS, ALARMS)
WEBHOOK = "Webhook"

MOST_RECIPIENTS = 10
MOST_PEOPLE = 200
LONGEST_ADDRESS = 2000


class Recipient(msgspec.Struct, frozen=True, kw_only=True):
    """A messaging service or a webhook. Its address and its secret are never shown or logged."""

    id: str
    name: str
    service: str
    """Apprise's name for it, or `WEBHOOK`."""
    address: str
    secret: bytes | None = None
    """A webhook's signing key. No other recipient has one."""
    events: tuple[str, ...]
    """Topics, or for a webhook the kinds of journal entry."""
    people: tuple[str, ...] = ()
    """The ids of those whose arrival is announced."""
    pictures: bool = False
    since: tuple[int, float] = (0, 0.0)
    """The id and time of the journal's last entry when it was added."""

    @property
    def is_webhook(self) -> bool:
        return self.secret is not None

    @property
    def label(self) -> str:
        """For the journal. `name` may hold a person's, which forgetting could not erase."""
        return f"{self.service} ({self.id})"

    def __repr__(self) -> str:
        return self.label
