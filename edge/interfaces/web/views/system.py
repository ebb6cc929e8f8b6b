"""The whole door: its calendar, clock, health, bundle and backups."""

import math
import threading
import time
from zoneinfo import ZoneInfo

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from edge.domain.dates import parse_instant
from edge.domain.imports.review import APPROVE_ALL, Review
from edge.interfaces.client.questions import time_zone_notice
from edge.interfaces.journal_export import local_time
from edge.interfaces.journal_wording import WAYS_IN, refusal_in_words
from edge.interfaces.time_wording import date_in_words, end_in_words, hours_in_words
from edge.interfaces.web.hours import question_slips, schedule_from
from edge.interfaces.web.person_form import has_passed
from edge.interfaces.web.replies import Caution, done, download, is_confirmed, questioned
from edge.interfaces.web.site import session, site
from edge.interfaces.web.uploads import uploaded
from edge.interfaces.web.wording import counted
from edge.service.messages.door import (
    EditHolidays,
    GetStatus,
    Holidays,
    SetClock,
    SetHoldSchedule,
    Status,
    TrustClock,
)
from edge.service.messages.imports import Install, Installed, Restore
from edge.system.errors import FacelatchError

routes = Blueprint("system", __name__)

_EXAMINING = threading.Lock()  # a check loads the networks a second time
_MOST_NAMED = 20
_SAME_TIME_SECONDS = 5
_PHONE_AGREES_SECONDS = 600
_LAST_TIME = 1e11  # a later one has no date


@routes.get("/system")
def page() -> str:
    holidays = site.door.ask(EditHolidays(), Holidays)
    return render_template("system.html", status=_status(), holidays=holidays)


@routes.post("/holidays")
def edit_holidays() -> Response:
    add, remove = (tuple(request.form.getlist(key)) for key in ("add", "remove"))
    site.door.ask(EditHolidays(add, remove))
    past = [Caution(f"{date_in_words(day)} has passed already.") for day in add if has_passed(day)]
    return done(url_for(".page"), "The holidays are saved.", *past)


@routes.post("/hold-schedule")
def set_hold_schedule() -> Response:
    schedule, seen = schedule_from(request.form), request.form.get("seen")
    question_slips(schedule, seen)
    site.door.ask(SetHoldSchedule(schedule, seen))
    return done(url_for(".page"), "The hold-open schedule is saved.")


@routes.post("/clock")
def trust_clock() -> Response:
    """`seen` is the time that was shown, less the monotonic clock's then."""
    offset = _status().time - time.monotonic()
    if not abs(request.form.get("seen", offset, float) - offset) < _SAME_TIME_SECONDS:
        raise FacelatchError("the clock was changed since this page was loaded. Reload it.")
    site.door.ask(TrustClock())
    return done(url_for(".page"), "The clock is trusted until the next reboot.")


@routes.post("/clock/set")
def set_clock() -> Response:
    """To the time that was typed, or else to the browser's."""
    phone = request.form.get("phone_time", math.nan, float)
    if not 0 <= phone < _LAST_TIME:
        abort(400)
    wanted = phone
    if "time" in request.form:
        wanted = parse_instant(
            request.form["time"], ZoneInfo(zone) if (zone := site.time_zone) else None
        )
        if abs(wanted - phone) > _PHONE_AGREES_SECONDS and not is_confirmed("time"):
            there = local_time(phone, zone)
            question = f"By this phone, it is {there:%A %d %B %Y, %H:%M} at the door."
            return questioned(question, "Set the time that I typed", ["time"])
    site.door.ask(SetClock(wanted))
    return done(url_for(".page"), "The time is set, until the next reboot.")


@routes.get("/health")
def health() -> str:
    return render_template("health.html")


@routes.get("/health/checks")
def checks() -> str:
    from edge.interfaces.doctor.examination import examine

    if not _EXAMINING.acquire(blocking=False):
        abort(429, "A check is already running.")
    try:
        return render_template("checks.html", checks=examine(site.places))
    finally:
        _EXAMINING.release()


@routes.post("/bundle")
def install() -> Response:
    name, file = uploaded("bundle")[0]
    approval = request.form.get("confirmed")
    if approval is None:
        widen = APPROVE_ALL if "widen" in request.form else None
        review = site.door.ask(Install(name, True, widen), Installed, file).review
        if lines := _lines(review, with_widenings=bool(widen)):
            return questioned("\n".join(lines), "Install it", [review.approval if widen else "no"])
    installed = site.door.ask(Install(name, False, approval), Installed, file)
    whole_door = [each for each in installed.review.widenings if each.person is None]
    unapproved = whole_door if installed.review.withheld else []
    notices = [f"Not approved, so the door keeps its own: {each}." for each in unapproved]
    if installed.waiting:
        notices.append(f"Refused until you approve them: {_some(installed.waiting)}.")
    if installed.forgotten:
        notices.append(f"Left out, because this door has forgotten them: {installed.forgotten}.")
    if installed.reused:
        notices.append(f"May be a forgotten namesake's face, so check: {_some(installed.reused)}.")
    if installed.ambiguous:
        notices.append(f"Left out, as several people have the name: {_some(installed.ambiguous)}.")
    if installed.dropped:
        notices.append(f"No face any more, but still a card or a PIN: {_some(installed.dropped)}.")
    if installed.own_face:
        notices.append(f"Keeping the face taken at this door: {_some(installed.own_face)}.")
    if installed.lost_face:
        notices.append(f"Damaged, so take their face again: {_some(installed.lost_face)}.")
    summary = f"The bundle is installed, with {counted(installed.faces, 'face', 'faces')}."
    return done(url_for("people.everyone"), summary, *map(Caution, notices))


@routes.post("/backup")
def back_up() -> Response:
    passphrase = request.form["passphrase"]
    if passphrase != request.form["again"]:
        raise FacelatchError("the two passphrases differ.")
    now = _status()
    name = f"door-{local_time(now.time, now.time_zone):%Y-%m-%d}.backup"
    from edge.interfaces.client.backups import make_backup  # megabytes that most days never need

    notices = session.notices  # the download outlasts the request

    def warn(lacking: str) -> None:
        notice = f"The last backup holds the people and their rules, but not everything: {lacking}"
        notices.append(Caution(notice))

    return download(make_backup(site.door, passphrase, warn), name, "application/octet-stream")


@routes.post("/restore")
def restore() -> Response:
    """It is sent twice. The second time, it approves the widenings that the first one listed."""
    from edge.interfaces.client.backups import restore_backup
    from edge.store.encryption import decrypt_stream

    plain = decrypt_stream(uploaded("backup")[0][1], request.form["passphrase"])
    if approval := request.form.get("confirmed"):
        review = restore_backup(site.door, plain, Restore(False, approval)).review
        partly = "The backup is restored, except for what widens access. Look inside it again."
        notice = Caution(partly) if review.withheld else "The backup is restored."
        return done(url_for("people.everyone"), notice)
    restored = restore_backup(site.door, plain, Restore(True, APPROVE_ALL))
    review = restored.review
    zones = time_zone_notice(restored, "have whoever installed the door change its time zone")
    lines = [*_lines(review), *filter(None, [zones]), "After the restore:"]
    held = hours_in_words(restored.hold_schedule) if restored.hold_schedule else "never"
    lines.append(f"Mode: {restored.mode}. Held open: {held}.")
    for person in restored.people:
        facts = (
            *(WAYS_IN[way] for way in person.ways_in),
            person.hours and hours_in_words(person.hours),
            person.ends and f"until {end_in_words(person.ends)}",
            person.refusal and refusal_in_words(person.refusal),
        )
        lines.append(f"{person.name}: {' · '.join(filter(None, facts))}")
    offer = "Restore this, and widen access" if review.widenings else "Restore this"
    return questioned("\n".join(lines), offer, [review.approval])


def _lines(review: Review, *, with_widenings: bool = True) -> list[str]:
    lines = []
    if review.widenings and with_widenings:
        lines += ["This widens access:", *map(str, review.widenings)]
    if review.locked_out:
        lines += ["These would have no way in:", *review.locked_out]
    return lines


def _status() -> Status:
    return site.door.ask(GetStatus(), Status)


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
