"""Finding people, a page at a time."""

import base64
from collections.abc import Hashable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache

from edge.domain.credentials import parse_card
from edge.domain.groups import Group, find_group
from edge.domain.rules import Rules
from edge.domain.schedule import ALWAYS, covers
from edge.service.context import Caller, Context
from edge.service.directory import Row, place_of, searchable
from edge.service.listings import listings, refusal_now
from edge.service.messages.people import FindPeople, PeoplePage, Selection
from edge.system.errors import FacelatchError

_BEYOND_ANY_CLOCK_CHANGE = timedelta(days=1)


def find_people(door: Context, caller: Caller, request: FindPeople) -> PeoplePage:
    rules = door.rules
    index = door.directory.index(rules)
    rows = index.rows
    if request.group is not None:
        group = find_group(rules.groups, request.group).id
        rows = [row for row in rows if group in row.groups]
    rows = _selected(door, rules, matching(rules, caller, rows, request.search), request.only)
    start = place_of(_order_in(request.after), rows) if request.after else 0
    end = start + request.limit
    return PeoplePage(
        items=listings(door, rules, [row.person for row in rows[start:end]]),
        next=_cursor(rows[end]) if end < len(rows) else None,
        previous=_cursor(rows[max(0, start - request.limit)]) if start else None,
        found=len(rows),
        total=len(index.rows),
        waiting=len(index.waiting),
    )


def matching(rules: Rules, caller: Caller, rows: list[Row], typed: str) -> list[Row]:
    """Those with this id, or with this in their name, their member id or a card. To search by
    cards would give their numbers away, digit by digit."""
    text, by_card = searchable(" ".join(typed.split())), caller.sees_secrets
    if not text:
        return rows
    exact = rules.people.get(typed.strip())
    if by_card:
        with suppress(FacelatchError):  # it may be printed in another form than it is shown
            exact = next(iter(rules.people.holders(parse_card(typed))), None)
    return [
        row
        for row in rows
        if text in row.text or (by_card and text in row.cards) or row.person is exact
    ]


def _cursor(row: Row) -> str:
    return base64.urlsafe_b64encode(row.order.encode()).decode()


def _order_in(cursor: str) -> str:
    try:
        return base64.urlsafe_b64decode(cursor).decode()
    except ValueError:
        raise FacelatchError("that is no page of this list. Start again from the first.") from None


def _selected(door: Context, rules: Rules, rows: list[Row], only: Selection) -> list[Row]:
    match only:
        case Selection.EVERYONE:
            return rows
        case Selection.VISITORS:
            return [row for row in rows if row.ends]
        case Selection.CODES:
            return [row for row in rows if row.person.is_code]
        case Selection.WAITING:
            return [row for row in rows if (face := row.person.face) and not face.approved]
        case Selection.MAY_ENTER | Selection.REFUSED:
            return by_refusal(rules, rows, door.clock.now().local, only is Selection.REFUSED)


def by_refusal(rules: Rules, rows: list[Row], local: datetime | None, wanted: bool) -> list[Row]:
    """The rules are asked once for all who are on the same terms. Of their groups, all that matters
    is which kinds of hours they give now, and of a date that is not near, whether it has passed."""
    now = local.replace(tzinfo=None) if local else datetime(1970, 1, 1)  # noqa: DTZ001
    past, future = now - _BEYOND_ANY_CLOCK_CHANGE, now + _BEYOND_ANY_CLOCK_CHANGE
    kinds = {key: _kind_of_hours(group, rules, local) for key, group in rules.groups.items()}
    kinds_of = cache(lambda groups: frozenset(map(kinds.get, groups)))
    is_refused: dict[Hashable, bool] = {}
    found = []
    for row in rows:
        starts, ends = row.starts, row.ends
        key = (
            row.terms,
            kinds_of(row.groups),
            starts and (past if starts < past else future if starts > future else starts),
            ends and (past if ends < past else future if ends > future else ends),
        )
        if (refused := is_refused.get(key)) is None:
            refused = is_refused[key] = bool(refusal_now(rules, row.person, local))
        if refused is wanted:
            found.append(row)
    return found


def _kind_of_hours(group: Group, rules: Rules, local: datetime | None) -> str:
    if group.schedule is None:
        return "label"
    if group.schedule == ALWAYS:
        return "always"
    return "open" if local and covers(group.schedule, local, rules.holidays) else "shut"
