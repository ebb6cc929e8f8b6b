"""Carrying out the owner's commands."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import IO

import msgspec
from msgspec.structs import replace

from edge.domain import edits
from edge.domain.dates import instants, parse_date, parse_instant, parse_local
from edge.domain.door.modes import with_mode
from edge.domain.events import Change
from edge.domain.rules import Mode, Rules, Standing
from edge.domain.schedule import parse_schedule
from edge.hardware.wiegand import check_fits_a_card
from edge.service import messages, transfers
from edge.service.context import Records, UnsavedError
from edge.service.enrolment import enrol, for_the_journal
from edge.service.freshness import RELEASE_SECONDS, Freshness, UntimelyError, lifetime
from edge.service.listings import described, listings
from edge.store.entries import FORGOTTEN, Query
from edge.store.portraits import albums_of, read_album
from edge.system.errors import FacelatchError
from edge.system.moment import ClockWord

_MOST_HOLIDAYS = 5000


class Office:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._freshness = Freshness()

    def answer(self, line: bytes, file: IO[bytes] | None, user: str) -> bytes:
        try:
            envelope = msgspec.json.decode(line, type=messages.Envelope)
            by = f"{envelope.through} as {user}" if envelope.through else user
            issued = time.monotonic() if envelope.issued is None else envelope.issued
            errand = _Errand(self._records, self._freshness, by, issued, file)
            answer = messages.Answer(msgspec.Raw(msgspec.json.encode(errand.do(envelope.request))))
        except (FacelatchError, OSError, msgspec.DecodeError) as error:
            answer = messages.Answer(
                error=str(error).encode(errors="backslashreplace").decode(),
                lockdown=isinstance(error, messages.LockdownError),
            )
        return msgspec.json.encode(answer) + b"\n"


class _Errand:
    """One request."""

    def __init__(
        self, records: Records, freshness: Freshness, by: str, issued: float, file: IO[bytes] | None
    ) -> None:
        self._records = records
        self._freshness = freshness
        self._by = by
        self._issued = issued
        self._file = file

    def do(self, request: messages.Request) -> object:
        try:
            if seconds := lifetime(request):
                self._records.link.catch_up()
                self._freshness.admit(request, self._issued, seconds)
            return self._carry_out(request)
        except UntimelyError as error:
            self._note(f"command ignored: it arrived {error.how}")
            raise

    def _carry_out(self, request: messages.Request) -> object:
        if isinstance(request, messages.AddFace):
            return self._add_face(request)
        if isinstance(request, messages.SetMode):
            self._set_mode(request)
            return None
        handlers: dict[type, Callable[..., object]] = {
            messages.GetStatus: self._status,
            messages.UnlockOnce: self._unlock,
            messages.SetHoldSchedule: self._set_hold_schedule,
            messages.TrustClock: self._trust_clock,
            messages.SetClock: self._set_clock,
            messages.ListPeople: self._list_people,
            messages.EditPerson: self._edit_person,
            messages.GetPortraits: self._portraits,
            messages.StartCapture: self._start_capture,
            messages.GetCapture: self._records.link.capture,
            messages.GetView: self._records.link.view,
            messages.GetEvents: self._events,
            messages.Note: self._note,
            messages.SetStanding: self._set_standing,
            messages.Forget: self._forget,
            messages.EditHolidays: self._edit_holidays,
            messages.Install: self._install,
            messages.ReadLog: self._read_log,
            messages.WriteBackup: self._write_backup,
            messages.Restore: self._restore,
        }
        return handlers[type(request)](**msgspec.structs.asdict(request))

    def _status(self) -> messages.Status:
        records, rules = self._records, self._records.rules
        left = rules.hold.left(records.clock.now()) if rules.hold else 0
        held = Mode.HOLD_OPEN if left else Mode.NORMAL
        status = messages.Status(
            running=False,
            mode=Mode.LOCKDOWN if rules.lockdown else held,
            hold_seconds_left=left or None,
            hold_schedule=described(rules.hold_schedule),
            may_hold=records.config.lock.continuous_duty,
            alarms={name.value: cause for name, cause in records.troubles().items() if cause},
            people=len(rules.people),
            time=records.clock.time(),
            time_zone=records.config.site.time_zone,
            clock=records.clock.witness,
        )
        return records.link.complete(status)

    def _unlock(self) -> None:
        self._records.link.unlock(self._by, self._issued + RELEASE_SECONDS)

    def _set_mode(self, request: messages.SetMode) -> None:
        mode, minutes = request.mode, request.minutes

        def edit(rules: Rules) -> Rules:
            if mode is Mode.HOLD_OPEN:
                self._check_lock_may_be_held()
            may_end_lockdown = mode is Mode.NORMAL and request.may_end_lockdown
            if rules.lockdown and mode is not Mode.LOCKDOWN and not may_end_lockdown:
                raise messages.LockdownError
            self._records.link.catch_up()
            self._freshness.admit_mode(request, self._issued, in_lockdown=rules.lockdown)
            return with_mode(rules, mode, 60 * minutes, self._records.clock.now())

        span = f" for {minutes:g} minutes" if mode is Mode.HOLD_OPEN else ""
        self._change(edit, f"mode {mode}{span}")

    def _set_hold_schedule(self, schedule: str, seen: str | None) -> None:
        hours = parse_schedule(schedule) if schedule else None
        if hours:
            self._check_lock_may_be_held()

        def edit(rules: Rules) -> Rules:
            if seen not in (None, described(rules.hold_schedule) or ""):
                raise FacelatchError(
                    "the schedule was changed since this page was loaded, so nothing was saved. "
                    "Reload it."
                )
            return replace(rules, hold_schedule=hours, schedule_off_until=0.0)

        self._change(edit, f"hold-open schedule {described(hours) or 'cleared'}")

    def _check_lock_may_be_held(self) -> None:
        if not self._records.config.lock.continuous_duty:
            raise FacelatchError(
                "a strike that is held open can overheat. If its maker rates it for continuous "
                "duty, set `continuous_duty = true` under [lock] in door.toml."
            )

    def _trust_clock(self) -> None:
        self._give_word(self._records.clock.owners_word(), "clock confirmed")

    def _set_clock(self, time: float | str) -> None:
        clock = self._records.clock
        word = clock.owners_word(parse_instant(time, clock.zone) if isinstance(time, str) else time)
        was = datetime.fromtimestamp(clock.time(), clock.zone)
        self._give_word(word, f"clock set; it read {was:%Y-%m-%d %H:%M:%S}")

    def _give_word(self, word: ClockWord, what: str) -> None:
        def edit(rules: Rules) -> Rules:
            self._records.clock.adopt(word)
            return replace(rules, clock_word=word)

        self._change(edit, what)

    def _list_people(self, name: str | None) -> list[messages.Listing]:
        rules = self._records.rules
        names = list(rules.people) if name is None else [edits.find(rules, name)]
        return listings(self._records, rules, names)

    def _edit_person(
        self, name: str, edit: edits.Edit, new: bool, seen: str | None
    ) -> list[messages.Listing]:
        name, change, what = self._editing(name, edit, new, seen)
        self._change(change, what, name)
        return self._list_people(name)

    def _add_face(self, request: messages.AddFace) -> messages.Enrolled:
        name, change, what = self._editing(request.name, request.edit, request.new, request.seen)
        enrolled = enrol(self._records, replace(request, name=name), self._attached(), change)
        if enrolled.person:
            for other in enrolled.resembles:
                self._note("a face like theirs was enrolled for someone else", other.name)
            self._note(", ".join(filter(None, (what, for_the_journal(enrolled)))), name)
        return enrolled

    def _editing(
        self, typed: str, edit: edits.Edit, new: bool, seen: str | None
    ) -> tuple[str, Callable[[Rules], Rules], str]:
        """The person's name, the change, and how it reads in the journal."""
        name = edits.clean_name(typed) if new else edits.find(self._records.rules, typed)
        reader = self._records.config.wiegand
        if edit.pin and reader and reader.keypad == "card":
            check_fits_a_card(edit.pin)

        def change(rules: Rules) -> Rules:
            rules = edits.added(rules, name) if new else rules
            known = edits.find(rules, name, seen)
            return edits.edited(
                rules, known, edit, by=self._by, unix_time=self._records.clock.time()
            )

        return name, change, ", ".join(filter(None, ("added" if new else "", str(edit))))

    def _portraits(self, name: str) -> list[bytes]:
        name = edits.find(self._records.rules, name)
        albums = albums_of(self._records.places, [name]).values()
        try:
            return [jpeg for album in albums for file in read_album(album) for jpeg in file]
        except FacelatchError as error:
            raise FacelatchError(f"{error} Take the face of {name} again.") from error

    def _events(self, after: int | None) -> messages.News:
        return self._records.link.events(after, self._records.clock.time() - time.monotonic())

    def _start_capture(self) -> None:
        self._records.link.start_capture()
        self._note("capture started")

    def _set_standing(
        self, name: str, standing: Standing, seen: str | None
    ) -> list[messages.Listing]:
        rules = self._records.rules
        known = edits.namesakes(rules, name)
        if (
            standing is Standing.ALLOWED
            and not (known or seen)
            and rules.has_forgotten(edits.clean_name(name))
        ):
            return self._edit_person(name, edits.Edit(), new=True, seen=None)
        name = edits.find(rules, name)
        self._change(
            lambda rules: edits.with_standing(rules, edits.find(rules, name, seen), standing),
            standing.value,
            name,
        )
        return self._list_people(name)

    def _forget(self, name: str, seen: str | None) -> None:
        self._change(
            lambda rules: edits.forgotten(rules, edits.find(rules, name, seen)),
            "forgotten",
            FORGOTTEN,
        )
        if obstacle := self._records.erase():
            raise FacelatchError(obstacle)

    def _edit_holidays(self, add: tuple[str, ...], remove: tuple[str, ...]) -> messages.Holidays:
        added, removed = (set(map(parse_date, days)) for days in (add, remove))

        def edit(rules: Rules) -> Rules:
            if missing := removed - rules.holidays:
                raise FacelatchError(f"{min(missing)} is not among the holidays.")
            if len(rules.holidays | added) > _MOST_HOLIDAYS:
                raise FacelatchError(f"a door keeps at most {_MOST_HOLIDAYS:,} holidays.")
            return replace(rules, holidays=(rules.holidays | added) - removed)

        if added or removed:
            signed = [
                f"{sign}{day}" for sign, days in (("+", added), ("-", removed)) for day in days
            ]
            self._change(edit, "holidays " + " ".join(sorted(signed)))
        return sorted(self._records.rules.holidays)

    def _install(self, file_name: str) -> messages.Installed:
        installed = transfers.install_upload(self._records, self._attached(), file_name)
        self._note(f"bundle of {installed.faces} installed")
        return installed

    def _read_log(self, query: Query, since: str | None, until: str | None) -> messages.Log:
        records = self._records
        if since:
            query = replace(query, since=instants(parse_local(since), records.clock.zone)[0])
        if until:
            end = parse_local(until, is_end=True)
            query = replace(query, until=instants(end, records.clock.zone)[-1])
        if query.person and query.person != FORGOTTEN:
            query = replace(query, person=edits.find(records.rules, query.person))
        records.scribe.flush()
        return messages.Log(records.journal.read(query), records.config.site.time_zone)

    def _write_backup(self) -> str | None:
        lacking = transfers.back_up(self._records, self._attached())
        self._note("backup made")
        return lacking

    def _restore(self, confirmed: bool) -> messages.Restored:
        restored = transfers.restore(self._records, self._attached(), confirmed=confirmed)
        if confirmed:
            self._note("backup restored")
        return restored

    def _attached(self) -> IO[bytes]:
        if self._file is None:
            raise FacelatchError("that request needs a file.")
        return self._file

    def _change(self, edit: Callable[[Rules], Rules], what: str, person: str | None = None) -> None:
        try:
            self._records.change(edit)
        except UnsavedError:
            self._note(f"{what} (not saved)", person)
            raise
        self._note(what, person)

    def _note(self, what: str, person: str | None = None) -> None:
        self._records.tell(Change(what, self._by, person))
        self._records.scribe.flush()
