"""What an owner can do to one person. Each takes the rules, and returns new ones."""

from collections.abc import Callable
from datetime import datetime

import msgspec
from msgspec.structs import replace

from edge.domain.credentials import Card, Face, Pin, check_pin, hash_pin, parse_card
from edge.domain.dates import parse_local
from edge.domain.errors import CardNotHeldError, NameTakenError, StaleFormError
from edge.domain.names import clean_name, folded, name_hash
from edge.domain.people import AuthMode, Consent, Person, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import parse_schedule
from edge.system.errors import FacelatchError

MAX_PEOPLE = 20_000
_LONGEST_NOTE = 1000
_MOST_CARDS = 20


class Edit(msgspec.Struct, frozen=True, omit_defaults=True):
    """None leaves a setting as it is, and an empty text clears it."""

    schedule: str | None = None
    starts: str | None = None
    ends: str | None = None
    entry: AuthMode | None = None
    add_cards: tuple[str, ...] = ()
    remove_cards: tuple[str, ...] = ()
    pin: str | None = None
    consent: str | None = None

    @property
    def may_widen(self) -> bool:
        return self != Edit(remove_cards=self.remove_cards, pin=None if self.pin else self.pin)

    def __str__(self) -> str:
        """For the journal, which must hold no PIN, and no note that could name the person."""
        return ", ".join(
            key if key in ("pin", "consent") and value else f"{key} {_shown(value)}"
            for key, value in msgspec.to_builtins(self).items()
        ).replace("_", " ")


def _shown(value: str | tuple[str, ...]) -> str:
    return (value if isinstance(value, str) else " ".join(value)) or "cleared"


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
    if len(rules.people) >= MAX_PEOPLE:
        raise FacelatchError(f"a door holds at most {MAX_PEOPLE:,} people. Forget some first.")
    return _with(rules, Person(person_id, name))


def edited(rules: Rules, person: Person, edit: Edit, *, by: str, unix_time: float) -> Rules:
    person = replace(
        person,
        auth_mode=edit.entry or person.auth_mode,
        starts=_date(edit.starts, person.starts, is_end=False),
        ends=_date(edit.ends, person.ends, is_end=True),
        cards=_cards(rules, person, edit),
    )
    if person.starts and person.ends and person.ends <= person.starts:
        raise FacelatchError(f"the end, {person.ends}, must come after the start, {person.starts}.")
    if edit.schedule is not None:
        person = replace(person, schedule=parse_schedule(edit.schedule) if edit.schedule else None)
    if edit.pin is not None:
        person = replace(person, pin=_pin(rules, person, edit.pin) if edit.pin else None)
    if edit.consent is not None:
        if len(edit.consent) > _LONGEST_NOTE:
            raise FacelatchError(f"a note of consent is at most {_LONGEST_NOTE:,} characters.")
        consent = Consent(edit.consent, unix_time, by) if edit.consent else None
        person = replace(person, consent=consent)
    return _with(rules, person)


def renamed(rules: Rules, person: Person, typed: str) -> Rules:
    name = clean_name(typed)
    former = tuple(old for old in person.names if old != name)
    return _with(rules, replace(person, name=name, former_names=former))


def with_face(rules: Rules, person: Person, face_id: str) -> Rules:
    """The owner has enrolled this face at the door, which is approval enough."""
    return _with(rules, replace(person, face=Face(face_id)))


def without_faces(rules: Rules, has_template: Callable[[str], bool]) -> Rules:
    """Less each face that the door could no longer recognise."""
    lost = (p for p in rules.people.values() if p.face and not has_template(p.face.id))
    return replace(rules, people=rules.people.updated(replace(p, face=None) for p in lost))


def with_standing(rules: Rules, person: Person, standing: Standing) -> Rules:
    """Suspending keeps a person's cards and PIN, and revoking does not."""
    person = replace(person, standing=standing)
    if standing is Standing.REVOKED:
        person = replace(person, cards=(), pin=None)
    if standing is Standing.ALLOWED:
        person = replace(person, face=person.face and replace(person.face, approved=True))
        rules = replace(rules, lost=False)
    return _with(rules, person)


def forgotten(rules: Rules, person: Person) -> Rules:
    names = {*person.names, *map(folded, person.names)}
    return replace(
        rules,
        people=rules.people.updated(without=[person.id]),
        forgotten=rules.forgotten | {person.id, *map(name_hash, names)},
        erasing=rules.erasing | {person.id: person.face.id if person.face else None},
        withdrawn=rules.withdrawn | {card.number for card in person.cards},
    )


def _with(rules: Rules, person: Person) -> Rules:
    before = rules.people.get(person.id, person).cards
    numbers = ({card.number for card in cards} for cards in (before, person.cards))
    return replace(
        rules,
        people=rules.people.updated([replace(person, version=rules.next_version)]),
        withdrawn=rules.withdrawn.union(next(numbers)).difference(next(numbers)),
    )


def _date(text: str | None, old: datetime | None, *, is_end: bool) -> datetime | None:
    if text is None:
        return old
    return parse_local(text, is_end=is_end) if text else None


def _cards(rules: Rules, person: Person, edit: Edit) -> tuple[Card, ...]:
    cards = {card.number: card for card in person.cards}
    given = {card.number: card for card in map(parse_card, edit.add_cards)}
    withdrawn = {card.number for card in map(parse_card, edit.remove_cards)}
    if both := withdrawn & given.keys():
        raise FacelatchError(f"card {min(both)} cannot be both given and withdrawn. Choose one.")
    if missing := withdrawn - cards.keys():
        raise CardNotHeldError(person.name, min(missing))
    for number in given:
        if (holder := rules.people.holder(number)) and holder.id != person.id:
            raise FacelatchError(
                f"card {number} belongs to {holder.name}. Remove it from them first."
            )
    kept = tuple(card for number, card in (cards | given).items() if number not in withdrawn)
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
