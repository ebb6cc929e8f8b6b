"""What a running hub knows of its doors, and keeps only in memory."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from edge.domain.rules import Rules
from edge.service.messages.site_link import DoorReport


class Heard(NamedTuple):
    report: DoorReport
    time: float
    steady: float


@dataclass
class UnlockOrder:
    by: str
    deadline: float
    """On the monotonic clock. The door must have asked for the order by then."""
    announced: bool = False
    claimed: bool = False
    failure: Future[str | None] = field(default_factory=Future)


class SiteWatch:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        """Guards the rest, and is notified of any change to it or to the rules."""
        self.epoch = 0
        """The last that this process began."""
        self.awaited_since: dict[str, float] = {}
        """For each door that has not been heard yet, on the monotonic clock."""
        self.followed: Rules | None = None
        """What the site's process was last given."""
        self.heard: dict[str, Heard] = {}
        self.unlocks: dict[str, UnlockOrder] = {}
        self.journal_lock = threading.Lock()
        self.journal_ends: dict[str, float] = {}
        self.repeating: set[str] = set()
        """The doors whose last entries were here already."""

    def notify(self) -> None:
        with self.changed:
            self.changed.notify_all()
