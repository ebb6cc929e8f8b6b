"""What every service function works on, and what it knows of its caller."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, NamedTuple
from zoneinfo import ZoneInfo

from edge.domain.accounts import Account, Proof
from edge.domain.changes import Actor, ChangeRecord, changed_people
from edge.domain.door.alarms import Trouble
from edge.domain.errors import KeptAtHubError
from edge.domain.events import Change, Event, Fault
from edge.domain.roles import Role
from edge.domain.rules import Rules
from edge.service.directory import Directory
from edge.service.door_key import DoorKey
from edge.service.erasure import Eraser
from edge.service.event_counts import EventCounts
from edge.service.freshness import Freshness
from edge.service.gallery import Gallery
from edge.service.link import Link
from edge.service.live_rules import LiveRules, UnsavedError
from edge.service.outbox import Outbox
from edge.service.site_watch import SiteWatch
from edge.store.entries import Entry
from edge.store.journal import Journal
from edge.store.journal_writer import JournalWriter
from edge.store.retention import Retention
from edge.system.clock import Clock
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import Config


class Caller(NamedTuple):
    actor: Actor
    issued: float
    """When they asked, on the monotonic clock."""
    attachment: IO[bytes] | None = None
    proof: Proof | None = None
    """None for whoever opens the control socket for themselves, and so is the owner."""
    account: Account | None = None
    """Whose proof it is, once that has been checked."""

    @property
    def sees_secrets(self) -> bool:
        """Such as snapshots and card numbers."""
        return self.proof is None or bool(self.account and self.account.role.includes(Role.MANAGER))

    @property
    def file(self) -> IO[bytes]:
        if self.attachment is None:
            raise FacelatchError("that request needs a file.")
        return self.attachment


class Context:
    def __init__(self, places: Places, config: Config) -> None:
        self.places = places
        self.config = config
        self.link = Link()
        self.key = DoorKey(places.state)
        self.freshness = Freshness()
        self.directory = Directory()
        self.site = SiteWatch()
        self.outbox = Outbox()
        self.counts = EventCounts()
        self.started = time.monotonic()
        self.clock = Clock(config.site)
        self.journal = Journal(places.journal, config.journal)
        self.journal.on_damage = lambda cause: self.report(Fault(cause))
        self.journal.on_append = self._pass_on
        self.writer = JournalWriter(self.journal, self.clock.read)
        self.retention = Retention(
            self.journal, places.state / "retention.json", config.journal.keep_days
        )
        self.gallery = Gallery(places, config.faces)
        self.gallery.on_change = lambda: self.link.reload()
        self.live = LiveRules(places, self.gallery, self.clock.time, self._put_in_force)
        self.eraser = Eraser(places.state, self.live, self.gallery, self.journal, self.writer)
        self._put_in_force(self.rules)

    @property
    def rules(self) -> Rules:
        return self.live.rules

    @property
    def time_zone(self) -> str | None:
        """None means the system's."""
        return self.config.site.time_zone or self.rules.time_zone

    def commit(
        self,
        actor: Actor,
        action: str,
        edit: Callable[[Rules], Rules],
        person_id: str | None = None,
        restored: Sequence[ChangeRecord] = (),
    ) -> Rules:
        """Change the rules, and say so in the change log and the journal. `action` must hold no
        name, which forgetting could not erase."""
        try:
            rules = self.live.change(
                actor, action, lambda rules: _if_not_the_hubs(rules, edit(rules)), restored
            )
        except UnsavedError as error:
            self.link.alarm(Trouble.RULES, str(error))
            self.note(actor, f"{action} (not saved)", person_id)
            raise
        self.note(actor, action, person_id)
        return rules

    def note(self, actor: Actor, what: str, person_id: str | None = None) -> None:
        person = self.rules.people.get(person_id or "")
        self.report(Change(what, str(actor), person.name if person else person_id, person_id))
        self.writer.flush()

    def report(self, event: Event) -> None:
        self.writer.record(event)
        self.link.announce(event)

    def prune_faces(self) -> None:
        """Delete the templates and portraits that the rules no longer hold. It can wait."""
        with self.gallery.lock:
            try:
                if self.live.is_settled:
                    self.gallery.prune(self.rules)
            except (FacelatchError, OSError) as error:
                self.report(Fault(f"old faces could not be deleted: {error}"))

    def _pass_on(self, entries: list[Entry]) -> None:
        self.counts.add(entries)
        self.outbox.wake()

    def _put_in_force(self, rules: Rules) -> None:
        self.clock.zone = ZoneInfo(self.time_zone) if self.time_zone else None
        self.link.adopt(rules)
        self.site.notify()
        if rules.has_site and not self.places.site_marker.exists():
            with suppress(OSError):
                self.places.site_marker.touch(0o600)


def _if_not_the_hubs(old: Rules, new: Rules) -> Rules:
    """At a site's door, people and holidays change only along with the door's note of why."""
    if old.membership and new.membership == old.membership:
        changed = any(changed_people(old, new)) or new.groups != old.groups
        if changed or new.holidays != old.holidays:
            raise KeptAtHubError
    return new
