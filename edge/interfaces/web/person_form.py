"""A person's settings, from their form to an `Edit`, and what to say once they are saved."""

from typing import Literal
from zoneinfo import ZoneInfo

from flask import abort, request
from msgspec.structs import replace

from edge.domain.dates import instants, parse_local
from edge.domain.edits import Edit
from edge.domain.people import AuthMode, Standing
from edge.interfaces.web.hours import choice_of, question_slips, schedule_from
from edge.interfaces.web.replies import Caution
from edge.interfaces.web.site import site
from edge.interfaces.web.wording import why_refused
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.groups import GroupListing, ListGroups
from edge.service.messages.people import Listing
from edge.system.errors import FacelatchError


def all_groups() -> list[GroupListing]:
    return site.door.ask(ListGroups(), list[GroupListing])


def choice_of_own_hours(person: Listing | None, groups: list[GroupListing]) -> str:
    """Having no hours of one's own means any time, unless a group gives hours."""
    choice = choice_of(person.schedule if person else None)
    has_group_hours = person and any(g.schedule and g.name in person.groups for g in groups)
    if choice in ("none", "never") and has_group_hours:
        return "groups"
    return "always" if choice == "none" else choice


def edit_from_form(person: Listing | None) -> Edit:
    """Only what differs, so that the journal says what was changed."""
    typed = _typed()
    present = {
        "starts": ((person and person.starts) or "").replace(" ", "T"),
        "ends": ((person and person.ends) or "").replace(" ", "T"),
        "entry": person.entry if person else AuthMode.ANY,
        "consent": person.consent.note if person and person.consent else "",
        "member_id": (person and person.member_id) or "",
    }
    was_in = person.groups if person else ()
    is_in = request.form.getlist("group") if "groups_shown" in request.form else list(was_in)
    return replace(
        typed,
        **{key: None for key in present if getattr(typed, key) == present[key]},
        schedule=_own_hours(person, is_in),
        add_groups=tuple(name for name in is_in if name not in was_in),
        remove_groups=tuple(name for name in was_in if name not in is_in),
        uses=uses_from_form(person.uses_left if person else None),
    )


def uses_from_form(present: int | None = None) -> int | Literal[""] | None:
    typed = request.form.get("uses")
    if typed is None or typed.strip() == ("" if present is None else str(present)):
        return None
    if not typed.strip():
        return ""
    if not 0 < (uses := request.form.get("uses", 0, int)) < 1 << 31:
        raise FacelatchError("the number of uses is 1 or more. Leave it empty for no limit.")
    return uses


def cautions(person: Listing) -> list[Caution]:
    """Why the door would refuse them as they are now saved."""
    has_ended = person.standing is Standing.ALLOWED and person.ends and has_passed(person.ends)
    why = why_refused("expired" if has_ended else person.refusal)
    return [Caution(why)] if why else []


def has_passed(end: str) -> bool:
    """By the door's clock, even if that is not known to be right."""
    status = site.door.ask(GetStatus(), Status)
    zone = ZoneInfo(status.time_zone) if status.time_zone else None
    return instants(parse_local(end, is_end=True), zone)[0] <= status.time


def _typed() -> Edit:
    """Whatever the form has no field for stays as it is."""
    form = request.form
    card, pin = form.get("card", "").strip(), form.get("pin", "").strip()
    if pin and "remove_pin" in form:
        raise FacelatchError("give a new PIN or remove their PIN, not both. Nothing was saved.")
    return Edit(
        starts=form.get("starts"),
        ends=form.get("ends"),
        entry=(form.get("entry", type=AuthMode) or abort(400)) if "entry" in form else None,
        add_cards=(card,) if card else (),
        remove_cards=tuple(form.getlist("remove_card")),
        pin="" if "remove_pin" in form else pin or None,
        consent=form["consent"].strip() if "consent" in form else None,
        member_id=form["member_id"].strip() if "member_id" in form else None,
    )


def _own_hours(person: Listing | None, is_in: list[str]) -> str | None:
    if "hours" not in request.form:
        return None
    choice, schedule, groups = request.form["hours"], schedule_from(request.form), all_groups()
    present = person.schedule if person else None
    if choice == "weekly":
        question_slips(schedule, present)
        return None if schedule == present else schedule
    has_group_hours = any(group.schedule and group.name in is_in for group in groups)
    if choice == "always" and present is None and has_group_hours:
        return schedule  # or the group's hours would take over
    if choice == choice_of_own_hours(person, groups):
        return None
    if choice == "groups" and not has_group_hours:
        raise FacelatchError("tick a group that has hours, or choose other hours for them.")
    return schedule
