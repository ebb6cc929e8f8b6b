"""Finding people, a page at a time."""

import base64
import bisect
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from edge.domain.credentials import parse_card
from edge.domain.groups import find_group
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.directory import searchable
from edge.service.listings import listings, refusal_now
from edge.service.messages.people import FindPeople, PeoplePage, Selection
from edge.system.errors import FacelatchError


def find_people(door: Context, caller: Caller, request: FindPeople) -> PeoplePage:
    rules = door.rules
    rows = door.directory.rows(rules)
    start = bisect.bisect_left(rows, (_order_in(request.after),)) if request.after else 0
    text, exact = searchable(request.search.strip()), _exactly(rules, request.search.strip())
    group = None if request.group is None else find_group(rules.groups, request.group).id
    is_selected = _test(door, rules, request.only)
    found = (
        row
        for row in islice(rows, start, None)
        if text in row.text or row.person is exact
        if group is None or group in row.person.groups
        if is_selected(row.person)
    )
    page, first_of_next = list(islice(found, request.limit)), next(found, None)
    return PeoplePage(
        items=listings(door, rules, [row.person for row in page]),
        next=base64.urlsafe_b64encode(first_of_next.order.encode()).decode()
        if first_of_next
        else None,
        total=len(rows),
        waiting=sum(1 for p in rules.people.values() if p.face and not p.face.approved),
    )


def _exactly(rules: Rules, typed: str) -> Person | None:
    """By id, or by a card as it may be printed, which need not be how it is shown."""
    with suppress(FacelatchError):
        return rules.people.holder(parse_card(typed).key)
    return rules.people.get(typed)


def _order_in(cursor: str) -> str:
    try:
        return base64.urlsafe_b64decode(cursor).decode()
    except ValueError:
        raise FacelatchError("`after` is not the `next` of an earlier page.") from None


def _test(door: Context, rules: Rules, selection: Selection) -> Callable[[Person], bool]:
    local = door.clock.now().local
    tests: dict[Selection, Callable[[Person], bool]] = {
        Selection.EVERYONE: lambda person: True,
        Selection.MAY_ENTER: lambda person: not refusal_now(rules, person, local),
        Selection.REFUSED: lambda person: bool(refusal_now(rules, person, local)),
        Selection.VISITORS: lambda person: person.ends is not None,
        Selection.CODES: lambda person: person.is_code,
        Selection.WAITING: lambda person: bool(person.face and not person.face.approved),
    }
    return tests[selection]
