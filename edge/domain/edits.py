"""What an owner can do to one person. Each takes the rules, and returns new ones."""

import unicodedata
from datetime import datetime

import msgspec
from msgspec.structs import replace

from edge.domain.credentials import check_pin, hash_pin, parse_card
from edge.domain.dates import parse_local
from edge.domain.rules import Consent, Entry, Person, Rules, Standing, mark
from edge.domain.schedule import parse_schedule
from edge.system.errors import FacelatchError
from edge.system.text import printable

MAX_PEOPLE = 20_000
_LONGEST_NAME = 255
_LONGEST_NOTE = 1000
_MOST_CARDS = 20


class Edit(msgspec.Struct, frozen=True, omit_defaults=True):
    """None leaves a setting as it is, and an empty text clears it."""

    schedule: str | None = None
    starts: str | None = None
    ends: str | None = None
    entry: Entry | None = None
    add_cards: tuple[str, ...] = ()
    remove_cards: tuple[str, ...] = ()
    pin: str | None = None
    consent: str | None = None

    def __str__(self) -> str:
        """For the journal, which must hold no PIN, and no note that could name the person."""
        return ", ".join(
            key if key in ("pin", "consent") and value else f"{key} {_shown(value)}"
            for key, value in msgspec.to_builtins(self).items()
        ).replace("_", " ")


def _shown(value: str | tuple[str, ...]) -> str:
    return (value if isinstance(value, str) else " ".join(value)) or "cleared"


def clean_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= _LONGEST_NAME or printable(name) != name:
        raise FacelatchError(f"a name is 1 to {_LONGEST_NAME} printable characters.")
    return name


def namesakes(rules: Rules, typed: str) -> list[str]:
    """Case and spacing matter only where they tell two people apart."""
    if typed in rules.people:
        return [typed]
    wanted = clean_name(typed).casefold()
    return [name for name in rules.people if " ".join(name.split()).casefold() == wanted]


def find(rules: Rules, typed: str, seen: str | None = None) -> str:
    """`seen` is the person's revision when the owner looked, which must still be theirs."""
    names = namesakes(rules, typed)
    if len(names) != 1:
        cause = f"could be {' or '.join(map(repr, names))}" if names else "is not known here"
        raise FacelatchError(f"{typed!r} {cause}. `facelatch people` lists the names.")
    if seen not in (None, rules.people[names[0]].revision):
        raise FacelatchError(
            f"{names[0]} was changed since this page was loaded, so nothing was saved. Reload it."
        )
    return names[0]


def added(rules: Rules, name: str) -> Rules:
    if known := namesakes(rules, name):
        raise FacelatchError(f"{known[0]} is already here. Change them with `people set`.")
    if len(rules.people) >= MAX_PEOPLE:
        raise FacelatchError(f"a door holds at most {MAX_PEOPLE:,} people. Forget some first.")
    return _with(unforgotten(rules, name), name, Person())


def edited(rules: Rules, name: str, edit: Edit, *, by: str, unix_time: float) -> Rules:
    person = rules.people[name]
    person = replace(
        person,
        entry=edit.entry or person.entry,
        starts=_date(edit.starts, person.starts, is_end=False),
        ends=_date(edit.ends, person.ends, is_end=True),
        cards=_cards(rules, name, edit),
    )
    if person.starts and person.ends and person.ends <= person.starts:
        raise FacelatchError(f"the end, {person.ends}, must come after the start, {person.starts}.")
    if edit.schedule is not None:
        person = replace(person, schedule=parse_schedule(edit.schedule) if edit.schedule else None)
    if edit.pin is not None:
        person = replace(person, pin=_pin(rules, name, edit.pin) if edit.pin else None)
    if edit.consent is not None:
        if len(edit.consent) > _LONGEST_NOTE:
            raise FacelatchError(f"a note of consent is at most {_LONGEST_NOTE:,} characters.")
        consent = Consent(edit.consent, unix_time, by) if edit.consent else None
        person = replace(person, consent=consent)
    return _with(rules, name, person)


def with_standing(rules: Rules, name: str, standing: Standing) -> Rules:
    """Suspending keeps a person's cards and PIN, and revoking does not."""
    person = replace(rules.people[name], standing=standing)
    if standing is Standing.REVOKED:
        person = replace(person, cards=(), pin=None)
    if standing is Standing.ALLOWED:
        person = replace(person, face="allowed" if person.face == "waiting" else person.face)
        rules = replace(rules, lost=False)
    return _with(rules, name, person)


def forgotten(rules: Rules, name: str) -> Rules:
    return replace(
        rules,
        people={other: person for other, person in rules.people.items() if other != name},
        forgotten=rules.forgotten | {mark(name)},
        erasing=rules.erasing | {name},
        withdrawn=rules.withdrawn | set(rules.people[name].cards),
    )


def unforgotten(rules: Rules, name: str) -> Rules:
    if name in rules.erasing:
        raise FacelatchError(f"{name} is still being erased. See `facelatch status`.")
    return replace(rules, forgotten=rules.forgotten - {mark(name)})


def _with(rules: Rules, name: str, person: Person) -> Rules:
    before = rules.people.get(name, person).cards
    return replace(
        rules,
        people=rules.people | {name: replace(person, changed=rules.generation + 1)},
        withdrawn=rules.withdrawn.union(before).difference(person.cards),
    )


def _date(text: str | None, old: datetime | None, *, is_end: bool) -> datetime | None:
    if text is None:
        return old
    return parse_local(text, is_end=is_end) if text else None


def _cards(rules: Rules, name: str, edit: Edit) -> tuple[str, ...]:
    cards = list(rules.people[name].cards)
    if both := set(map(parse_card, edit.add_cards)) & set(map(parse_card, edit.remove_cards)):
        raise FacelatchError(f"card {min(both)} cannot be both given and withdrawn. Choose one.")
    for card in map(parse_card, edit.remove_cards):
        if card not in cards:
            raise FacelatchError(f"{name} has no card {card}. `facelatch people` lists the cards.")
        cards.remove(card)
    for card in map(parse_card, edit.add_cards):
        if (holder := rules.holder(card)) not in (None, name):
            raise FacelatchError(f"card {card} belongs to {holder}. Remove it from them first.")
        cards = [*(other for other in cards if other != card), card]
        if len(cards) > _MOST_CARDS:
            raise FacelatchError(f"a person has at most {_MOST_CARDS} cards.")
    return tuple(cards)


def _pin(rules: Rules, name: str, pin: str) -> bytes:
    check_pin(pin)
    hashed = hash_pin(pin, rules.salt)
    if rules.holder(hashed) not in (None, name):
        raise FacelatchError("that PIN cannot be used. Choose another.")
    return hashed
