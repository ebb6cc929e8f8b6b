"""Reading version 1 of the rules, in which a person was their name.

Nothing is written here. Ids are worked out from names, so they are the same at every reading, and
the files stay as the earlier release left them until the first change replaces them.
"""

import hashlib
from collections.abc import Collection, Container
from datetime import date, datetime
from typing import Literal

import msgspec

from edge.domain.credentials import Card, Face, Pin
from edge.domain.names import id_from_name, person_id, trained_face_id
from edge.domain.people import AuthMode, Consent, Person, Roster, Standing, Version
from edge.domain.rules import Hold, Rules
from edge.domain.schedule import Schedule
from edge.store.records import FORMAT_VERSION, NewerRulesError
from edge.system.moment import OwnerTime

MAGIC = b"facelatch-rules"


class _Person(msgspec.Struct):
    standing: Standing = Standing.ALLOWED
    face: Literal["none", "waiting", "allowed"] = "none"
    entry: AuthMode = AuthMode.ANY
    schedule: Schedule | None = None
    starts: datetime | None = None
    ends: datetime | None = None
    cards: tuple[str, ...] = ()
    pin: bytes | None = None
    consent: Consent | None = None
    changed: int = 0


class _Rules(msgspec.Struct):
    generation: int
    door: bytes
    salt: bytes
    people: dict[str, msgspec.Raw]
    forgotten: frozenset[str]
    erasing: frozenset[str]
    withdrawn: frozenset[str]
    holidays: frozenset[date]
    lockdown: bool
    hold: Hold | None
    hold_schedule: Schedule | None
    schedule_off_until: float
    clock_word: OwnerTime | None
    lost: bool


def face_in_bundle(name: str, with_portraits: Container[str]) -> Face:
    """The face behind a template that is still in a bundle, as a version 1 door kept them all.

    `with_portraits` holds face ids. Version 1 named a portrait file as this names the face.
    """
    enrolled = hashlib.sha256(name.encode()).hexdigest()[:32]
    if enrolled in with_portraits:
        return Face(enrolled)
    return Face(trained_face_id(id_from_name(name), name), label=name)


def read_version_1(
    data: bytes, labels: Collection[str] | None, with_portraits: Container[str]
) -> Rules:
    """`labels` are the people of the bundle that goes with it. Raises `ValueError` on damage."""
    header, _, body = data.partition(b"\n")
    magic, version, digest = header.split()
    if (magic, digest) != (MAGIC, hashlib.sha256(version + b" " + body).hexdigest().encode()):
        raise ValueError("its checksum is wrong")
    if int(version) > FORMAT_VERSION:
        raise NewerRulesError
    try:
        return _migrated(msgspec.json.decode(body, type=_Rules), labels, with_portraits)
    except msgspec.DecodeError as error:
        raise ValueError(error) from error


def _migrated(old: _Rules, labels: Collection[str] | None, with_portraits: Container[str]) -> Rules:
    door = old.door.hex()
    forgotten = old.forgotten | set(map(person_id, old.forgotten))
    in_bundle = None if labels is None else set(labels)
    unlisted = dict.fromkeys(sorted((in_bundle or set()) - old.people.keys()), msgspec.Raw(b"{}"))
    people = []
    for name, text in (old.people | unlisted).items():
        was = msgspec.json.decode(text, type=_Person)
        # A power cut could part the rules from the bundle. A face in the bundle alone waits.
        has_face = was.face != "none" if in_bundle is None else name in in_bundle
        face = face_in_bundle(name, with_portraits)
        person = Person(
            id=id_from_name(name),
            name=name,
            standing=was.standing,
            auth_mode=was.entry,
            schedule=was.schedule,
            starts=was.starts,
            ends=was.ends,
            cards=tuple(map(Card, was.cards)),
            pin=Pin(was.pin, old.salt) if was.pin else None,
            face=Face(face.id, was.face == "allowed", face.label) if has_face else None,
            consent=was.consent,
            version=Version(door, max(was.changed, 1)),
        )
        if person.id not in forgotten:
            people.append(person)
    return Rules(
        generation=old.generation,
        door=door,
        salt=old.salt,
        people=Roster(people),
        forgotten=forgotten,
        erasing={id_from_name(n): face_in_bundle(n, with_portraits).id for n in old.erasing},
        withdrawn=old.withdrawn,
        holidays=old.holidays,
        hold_schedule=old.hold_schedule,
        calendar_version=Version(door, old.generation),
        lockdown=old.lockdown,
        hold=old.hold,
        schedule_off_until=old.schedule_off_until,
        owner_time=old.clock_word,
        lost=old.lost,
    )
