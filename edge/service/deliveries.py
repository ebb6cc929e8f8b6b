"""Following the journal for each recipient of notifications, on a thread of its own.

The journal is the queue, so a recipient that is down loses nothing and holds up no other. The
network is left to the sending process.
"""

import math
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress

from msgspec.structs import replace

from edge.domain import events
from edge.domain.door.alarms import Trouble
from edge.service.burst import Burst, alarm_name, is_wanted
from edge.service.context import Context
from edge.service.history import named
from edge.service.masking import masked
from edge.service.messages.sending import CallWebhook, Job, Line, SendMessage
from edge.service.outbox import Route
from edge.service.sender import DeliveryError
from edge.store.entries import Entry, Query
from edge.store.journal import JournalError
from edge.store.journal_cursor import JournalCursor
from edge.store.recipients import read_recipients
from edge.system.errors import FacelatchError

_LOOK_AGAIN_SECONDS = 30.0
_KEY_SECONDS = 0.5


def start_deliveries(door: Context) -> None:
    threading.Thread(target=_keep_couriers, args=(door,), name="outbox", daemon=True).start()


def _keep_couriers(door: Context) -> None:
    outbox, started = door.outbox, set[str]()
    while door.key.is_missing:  # which has its own alarm
        time.sleep(_KEY_SECONDS)
    while True:
        outbox.edited.clear()
        with outbox.editing:
            try:
                outbox.adopt(read_recipients(door.places.state))
            except (FacelatchError, OSError) as error:
                outbox.unreadable = str(error)
        for key, route in outbox.routes.items():
            if key not in started:
                started.add(key)
                courier = (_Webhook if route.recipient.is_webhook else _Messages)(door, route)
                threading.Thread(target=courier.run, name="delivery", daemon=True).start()
        outbox.edited.wait(_LOOK_AGAIN_SECONDS if outbox.unreadable else None)


class _Courier(ABC):
    def __init__(self, door: Context, route: Route) -> None:
        self._door = door
        self._route = route
        self._cursor = JournalCursor(
            door.journal, door.places.state, route.recipient.id, route.recipient.since
        )

    def run(self) -> None:
        route = self._route
        while True:
            route.wake.clear()
            if route.is_removed:
                break
            try:
                due = self._deliver()
            except Exception as error:  # noqa: BLE001 - or the news would stop with no alarm
                route.note_failure(f"stopped by an unexpected {type(error).__name__}.")
                due = route.retry_at
            route.wake.wait(min(max(due - time.monotonic(), 0), _LOOK_AGAIN_SECONDS))
        self._cursor.delete()

    @abstractmethod
    def _deliver(self) -> float:
        """Do what is due. Returns when more will be, on the monotonic clock."""

    def _unread(self) -> list[Entry]:
        try:
            return self._cursor.unread()
        except JournalError:  # which has its alarm
            return []

    def _send(self, job: Job, entries: list[Entry]) -> bool:
        try:
            self._door.outbox.sender.call(job)
        except DeliveryError as error:
            # If word of this alarm could raise it, the door would go on reporting to itself.
            self._route.note_failure(str(error), may_alarm=not all(map(_is_own_alarm, entries)))
            return False
        self._route.note_delivery()
        return True

    def _picture(self, entry: Entry | None) -> bytes | None:
        """Looked up for each attempt, so that none is sent of someone who has been forgotten."""
        if entry is None or entry.door or not self._route.recipient.pictures:
            return None
        if entry.has_picture and entry.id:
            with suppress(JournalError):
                found = self._door.journal.read(Query(after=entry.id - 1, limit=1, pictures=True))
                return next((each.picture for each in found if each.time == entry.time), None)
        return self._door.gallery.visitors.behind(entry)

    def _for_others(self, entry: Entry) -> Entry:
        """With people's names and the hub's own, and without card numbers."""
        rules = self._door.rules
        shown: Entry = masked(named(entry, rules.people))
        return replace(shown, door=entry.door or (rules.hub.name if rules.hub else None))


class _Webhook(_Courier):
    def _deliver(self) -> float:
        route = self._route
        if time.monotonic() < route.retry_at:
            return route.retry_at
        batch, before = self._unread(), route.delivered
        try:
            for entry in batch:
                is_due = entry.event in route.recipient.events
                if route.is_removed or (is_due and not self._send(self._call(entry), [entry])):
                    return route.retry_at
                self._cursor.advance(entry)
        finally:
            self._cursor.save(at_once=route.delivered > before)
        route.settle()
        return 0 if batch else math.inf

    def _call(self, entry: Entry) -> CallWebhook:
        recipient, picture = self._route.recipient, self._picture(entry)
        return CallWebhook(
            recipient.address,
            recipient.secret or b"",
            # The time keeps it unique if the journal starts afresh.
            f"{recipient.id}_{entry.id}_{entry.time * 1e6:.0f}",
            replace(self._for_others(entry), picture=picture, has_picture=bool(picture)),
            self._door.clock.time(),
        )


class _Messages(_Courier):
    def __init__(self, door: Context, route: Route) -> None:
        super().__init__(door, route)
        self._burst = Burst()
        self._knows_of_outage = False
        self._knows_journal_fails = False

    def _deliver(self) -> float:
        door, route, burst = self._door, self._route, self._burst
        self._gather()
        burst.keep_only(
            lambda entry: (
                is_wanted(entry, route.recipient)
                and (entry.event != "unlock" or entry.person in door.rules.people)
            )
        )
        is_due = time.monotonic() >= max(burst.due, route.retry_at) and not route.is_removed
        was_sent = is_due and self._send(self._message(), [item.last for item in burst.items])
        if was_sent:
            burst.mark_sent(time.monotonic())
        if not burst.items:
            route.settle()
            self._cursor.save(at_once=was_sent)
        return max(burst.due, route.retry_at)

    def _gather(self) -> None:
        door, recipient = self._door, self._route.recipient
        while batch := self._unread():
            for entry in batch:
                if self._is_news(entry):
                    self._burst.add(entry, recipient, time.monotonic())
                self._cursor.advance(entry)
        # The journal cannot carry word of its own failure.
        if (failure := door.writer.failure) and not self._knows_journal_fails:
            alarm = Entry.of(events.Alarm(Trouble.JOURNAL.value, failure), *door.clock.read(), None)
            self._burst.add(alarm, recipient, time.monotonic())
        self._knows_journal_fails = bool(failure)

    def _is_news(self, entry: Entry) -> bool:
        """A service hears that another is down, and never that it is itself."""
        if not _is_own_alarm(entry):
            return True
        knew, routes = self._knows_of_outage, self._door.outbox.routes.values()
        others_fail = any(route.is_alarming for route in routes if route is not self._route)
        self._knows_of_outage = entry.event == "alarm" and others_fail
        return self._knows_of_outage or (knew and entry.event == "clear")

    def _message(self) -> SendMessage:
        door, items = self._door, self._burst.shortlist()
        pictures = (self._picture(item.face) for item in reversed(items))
        return SendMessage(
            self._route.recipient.address,
            [Line(self._for_others(item.last), item.times) for item in items],
            door.clock.time(),
            door.time_zone,
            sum(item.times for item in self._burst.items) - sum(item.times for item in items),
            next(filter(None, pictures), None),
        )


def _is_own_alarm(entry: Entry) -> bool:
    return entry.door is None and alarm_name(entry) == Trouble.NOTIFICATIONS
