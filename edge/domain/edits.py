"""What an owner can do to one person. Each takes the rules, and returns new ones."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import Literal

import msgspec
from msgspec.structs import replace

from edge.domain.audience import door_left_without_hours
from edge.domain.credentials import Card, Face, Pin, check_pin, hash_pin, parse_card
from edge.domain.dates import parse_local
from edge.domain.errors import CardNotHeldError, KeptAtHubError, NameTakenError, StaleFormError
from edge.domain.groups import find_group, has_group_hours
from edge.domain.names import clean_name, folded, name_hash, visible
from edge.domain.people import AuthMode, Consent, Person, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import ALWAYS, NEVER, parse_hours
from edge.domain.site_records import Membership
from edge.system.errors import FacelatchError
from edge.system.text import printable

MAX_PEOPLE = 20_000
LONGEST_NOTE = 1000
_MOST_CARDS = 20
_MOST_USES = 10_000
_LONGEST_MEMBER_ID = 64


class Edit(msgspec.Struct, frozen=True, omit_defaults=True):
    """None leaves a setting as it is, and an empty text clears it."""

    schedule: str | None = None
    """Their own hours. "always" holds whatever their groups' hours are."""
    starts: str | None = None
    ends: str | None = None
    entry: AuthMode | None = None
    add_cards: tuple[str, ...] = ()
    remove_cards: tuple[str, ...] = ()
    pin: str | None = None
    consent: str | None = None
    member_id: str | None = None
    add_groups: tuple[str, ...] = ()
    remove_groups: tuple[str, ...] = ()
    uses: int | Literal[""] | None = None
    """How many more times they may enter, from 1 up."""

    @property
    def may_widen(self) -> bool:
        return self != Edit(remove_cards=self.remove_cards, pin=None if self.pin else self.pin)

    @property
    def may_narrow(self) -> bool:
        return self != Edit(
            add_cards=self.add_cards, consent=self.consent, member_id=self.member_id
        )

    def __str__(self) -> str:
        """For the journal, which must hold no PIN, and no note that could name the person."""
        return ", ".join(
            key if key in ("pin", "consent", "member_id") and value else f"{key} {_shown(value)}"
            for key, value in msgspec.to_builtins(self).items()
        ).replace("_", " ")


def _shown(value: str | int | tuple[str, ...]) -> str:
    return str((" ".join(value) if isinstance(value, tuple) else value) or "cleared")


def current(rules: Rules, person_id: str, seen: str | None = None) -> Person:
    """`seen` is the person's revision when the owner looked, which must still be theirs."""
    person = rules.people.find(person_id)
    if seen not in (None, person.revision):
        raise StaleFormError(person.name)
    return person


def added(rules: Rules, person_id: str, typed: str, *, namesake: bool = False) -> Rules:
    name = clean_name(typed)
    if not namesake and (known := rules.people.named(name)):
        raise NameTakenError(known[0].name)
    return with_people(rules, [Person(person_id, name)])


def edited(rules: Rules, person: Person, edit: Edit, *, by: str, unix_time: float) -> Rules:
    return with_people(rules, [changed(rules, person, edit, by=by, unix_time=unix_time)])


def changed(rules: Rules, person: Person, edit: Edit, *, by: str, unix_time: float) -> Person:
    """For `with_people`, which takes many at once."""
    if person.spent_at is not None:
        raise FacelatchError(f"the code for {person.name} is spent. Make a new one.")
    if isinstance(edit.uses, int) and not 1 <= edit.uses <= _MOST_USES:
        raise FacelatchError(f"the number of uses is 1 to {_MOST_USES:,}.")
    person = replace(
        _with_hours(rules, person, edit),
        member_id=_member_id(rules, person, edit.member_id),
        uses_left=person.uses_left if edit.uses is None else edit.uses or None,
        is_code=person.is_code and not edit.add_cards,
        auth_mode=edit.entry or person.auth_mode,
        starts=_date(edit.starts, person.starts, is_end=False),
        ends=_date(edit.ends, person.ends, is_end=True),
        cards=_cards(rules, person, edit),
    )
    if person.starts and person.ends and person.ends <= person.starts:
        raise FacelatchError(f"the end, {person.ends}, must come after the start, {person.starts}.")
    if edit.pin is not None:
        person = replace(person, pin=_pin(rules, person, edit.pin) if edit.pin else None)
    if edit.consent is not None:
        if len(edit.consent) > LONGEST_NOTE:
            raise FacelatchError(f"a note of consent is at most {LONGEST_NOTE:,} characters.")
        consent = Consent(edit.consent, unix_time, by) if edit.consent else None
        person = replace(person, consent=consent)
    return person


def renamed(rules: Rules, person: Person, typed: str) -> Rules:
    return with_people(rules, [under_name(person, typed)])


def under_name(person: Person, typed: str) -> Person:
    name = clean_name(typed)
    return replace(person, name=name, former_names=tuple(n for n in person.names if n != name))


def with_face(rules: Rules, person: Person, face_id: str) -> Rules:
    """The owner has enrolled this face at the door, which is approval enough."""
    return with_people(rules, [replace(person, face=Face(face_id), is_code=False)])


def without_faces(rules: Rules, has_template: Callable[[str], bool]) -> Rules:
    """Less each face that the door could no longer recognise."""
    lost = (p for p in rules.people.values() if p.face and not has_template(p.face.id))
    return replace(rules, people=rules.people.updated(replace(p, face=None) for p in lost))


def with_standing(rules: Rules, people: Collection[Person], standing: Standing) -> Rules:
    """Suspending keeps a person's cards and PIN, and revoking does not."""

    if rules.membership:
        return _with_local_standing(rules, rules.membership, people, standing)

    def stand(person: Person) -> Person:
        if standing is Standing.REVOKED:
            person = replace(person, cards=(), pin=None)
        if standing is Standing.ALLOWED and person.face:
            person = replace(person, face=replace(person.face, approved=True))
        return replace(person, standing=standing)

    rules = replace(rules, lost=rules.lost and standing is not Standing.ALLOWED)
    return with_people(rules, list(map(stand, people)))


def _with_local_standing(
    rules: Rules, own: Membership, people: Collection[Person], standing: Standing
) -> Rules:
    """At a site's door, the operator can suspend someone, and undo only that."""
    suspended, changed = dict(own.suspended), []
    for person in people:
        at_hub = suspended.pop(person.id, person.standing)
        if standing is Standing.SUSPENDED:
            suspended[person.id] = at_hub
        elif standing is Standing.REVOKED or at_hub is not Standing.ALLOWED:
            raise KeptAtHubError
        changed.append(replace(person, standing=standing if at_hub is Standing.ALLOWED else at_hub))
    return replace(
        rules, people=rules.people.updated(changed), membership=replace(own, suspended=suspended)
    )


def forgotten(rules: Rules, people: Collection[Person]) -> Rules:
    ids = {person.id for person in people}
    names = {form for person in people for name in person.names for form in (name, folded(name))}
    return replace(
        rules,
        people=rules.people.updated(without=ids),
        forgotten=rules.forgotten.union(ids, map(name_hash, names)),
        erasing=rules.erasing | {p.id: p.face.id if p.face else None for p in people},
        withdrawn=rules.withdrawn | _card_numbers(people),
    )


def with_people(rules: Rules, people: Collection[Person]) -> Rules:
    """Add or replace them, as the owner's edit."""
    before = list(filter(None, (rules.people.get(person.id) for person in people)))
    if len(people) > len(before) and rules.people.listed + len(people) - len(before) > MAX_PEOPLE:
        raise FacelatchError(f"a door holds at most {MAX_PEOPLE:,} people. Forget some first.")
    return replace(
        rules,
        people=rules.people.updated(replace(p, version=rules.next_version) for p in people),
        withdrawn=(rules.withdrawn | _card_numbers(before)) - _card_numbers(people),
    )


def _card_numbers(people: Collection[Person]) -> set[str]:
    return {key for person in people for card in person.cards for key in card.keys}


def _with_hours(rules: Rules, person: Person, edit: Edit) -> Person:
    """Leaving a group never lifts a limit: whoever it leaves without hours has none."""
    joined, left = (
        [find_group(rules.groups, typed).id for typed in names]
        for names in (edit.add_groups, edit.remove_groups)
    )
    if both := set(joined) & set(left):
        raise FacelatchError(f"{rules.groups[min(both)].name} cannot be both joined and left.")
    kept = (each for each in (*person.groups, *joined) if each in rules.groups and each not in left)
    after = replace(person, groups=tuple(dict.fromkeys(kept)))
    if edit.schedule:
        after = replace(after, schedule=parse_hours(edit.schedule))
    elif edit.schedule == "" and person.schedule != NEVER:
        after = replace(after, schedule=None)
    if not has_group_hours(after, rules.groups):
        if after.schedule == ALWAYS:
            return replace(after, schedule=None)
        if after.schedule is None and has_group_hours(person, rules.groups):
            return replace(after, schedule=NEVER)
    if left and door_left_without_hours(person, rules.groups, after, rules.groups):
        return replace(after, schedule=NEVER)
    return after


def _member_id(rules: Rules, person: Person, typed: str | None) -> str | None:
    if typed is None:
        return person.member_id
    member_id = visible(typed)
    if len(member_id) > _LONGEST_MEMBER_ID or printable(member_id) != member_id:
        raise FacelatchError(f"a member id is at most {_LONGEST_MEMBER_ID} printable characters.")
    if (holder := rules.people.member(member_id)) and holder.id != person.id:
        raise FacelatchError(f"the member id {member_id} belongs to {holder.name}.")
    return member_id or None


def _date(text: str | None, old: datetime | None, *, is_end: bool) -> datetime | None:
    if text is None:
        return old
    return parse_local(text, is_end=is_end) if text else None


def _cards(rules: Rules, person: Person, edit: Edit) -> tuple[Card, ...]:
    cards = {card.number: card for card in person.cards}
    given = {card.number: card for card in map(parse_card, edit.add_cards)}
    withdrawn = list(map(parse_card, edit.remove_cards))
    for card in withdrawn:
        if any(map(card.overlaps, given.values())):
            raise FacelatchError(f"card {card} cannot be both given and withdrawn. Choose one.")
        if not any(map(card.overlaps, person.cards)):
            raise CardNotHeldError(person.name, str(card))
    for card in given.values():
        if others := [each for each in rules.people.holders(card) if each.id != person.id]:
            raise FacelatchError(
                f"card {card} belongs to {others[0].name}. Remove it from them first."
            )
    # They may hold one card in two forms, and a lost card must open in neither.
    withdrawn += [card for card in person.cards if any(map(card.overlaps, withdrawn))]
    kept = tuple(c for c in (cards | given).values() if not any(map(c.overlaps, withdrawn)))
    if given and len(kept) > _MOST_CARDS:
        raise FacelatchError(f"a person has at most {_MOST_CARDS} cards.")
    return kept


def _pin(rules: Rules, person: Person, typed: str) -> Pin:
    check_pin(typed)
    hashed = {salt: hash_pin(typed, salt) for salt in {rules.salt, *rules.people.pin_salts}}
    holders = filter(None, (rules.people.holder(pin.key) for pin in hashed.values()))
    if any(holder.id != person.id for holder in holders):
        raise FacelatchError("that PIN cannot be used. Choose another.")
    return hashed[rules.salt]
