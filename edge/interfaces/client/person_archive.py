"""One person's data as a zip that they can read with no special program."""

import zipfile
from collections.abc import Iterable
from typing import IO

import msgspec

from edge.domain.changes import Fields
from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.interfaces.journal_export import local_time, time_cells
from edge.interfaces.spreadsheets.text import BOM, as_csv, protected
from edge.service.messages.person_data import (
    Mention,
    Portrait,
    Record,
    RuleChange,
    Subject,
    WritePersonData,
)
from edge.system.text import printable

FORMAT_VERSION = 1

_JOURNAL = (
    *("id", "time", "utc_offset_minutes", "clock_known"),
    *("event", "reason", "who", "score", "snapshot"),
)
_CHANGES = ("time", "utc_offset_minutes", "action", "setting", "before", "after")
_GUIDE = """
person.json   The same, for programs.
portraits/    The pictures from which the door learned your face, if it keeps them. The door also
              holds a template: numbers that it made from your pictures, which mean nothing
              without its model.
journal.csv   Each entry of the door's journal that mentions you. "Someone who resembled you" is a
              visitor whom the door did not identify as you, but whose face was nearest to yours.
              That visitor's snapshot is left out, because it may show someone else.
snapshots/    The pictures that the door took of you, named by their journal entry.
changes.csv   Each change to your settings that the door still has on record.

The door keeps no PIN, only a hash to check one against, and that is left out. So are the names of
other people, such as those who made the changes.
"""


def write_archive(door: Client, name: str, file: IO[bytes]) -> Subject:
    """If it raises, what is in `file` must be thrown away."""
    records: list[Record] = []
    decode, portraits = msgspec.json.Decoder(Record).decode, 0
    with zipfile.ZipFile(file, "w") as archive:
        with piped(door, WritePersonData(name), None, outgoing=False) as (pipe, answer):
            for record in (decode(line) for line in pipe if line.endswith(b"\n")):
                if isinstance(record, Portrait):
                    portraits += 1
                    _add(archive, f"portraits/{portraits:03}.jpg", record.jpeg)
                    continue
                if isinstance(record, Mention) and record.snapshot:
                    _add(archive, _snapshot_name(record), record.snapshot)
                    record = msgspec.structs.replace(record, snapshot=b"")
                records.append(record)
        answer.result()
        [subject] = (record for record in records if isinstance(record, Subject))
        zone = subject.time_zone
        mentions = (_mention(each, zone) for each in records if isinstance(each, Mention))
        changes = (
            row for each in records if isinstance(each, RuleChange) for row in _change(each, zone)
        )
        _add(archive, "README.txt", (_about(subject) + _GUIDE).encode())
        _add(archive, "person.json", _as_json(subject))
        _add(archive, "journal.csv", (BOM + as_csv([_JOURNAL, *mentions])).encode())
        _add(archive, "changes.csv", (BOM + as_csv([_CHANGES, *changes])).encode())
    return subject


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o100600 << 16  # so that it is private once unpacked, too
    member.compress_type = zipfile.ZIP_STORED if name.endswith(".jpg") else zipfile.ZIP_DEFLATED
    archive.writestr(member, content)


def _snapshot_name(mention: Mention) -> str:
    return f"snapshots/entry{mention.id}.jpg"


def _mention(mention: Mention, zone: str | None) -> Iterable[object]:
    return (
        mention.id,
        *time_cells(mention.time, zone),
        mention.clock_known,
        mention.event,
        protected(mention.reason),
        "someone who resembled you" if mention.only_resembled else "you",
        mention.score,
        "" if mention.snapshot is None else _snapshot_name(mention),
    )


def _change(change: RuleChange, zone: str | None) -> Iterable[Iterable[object]]:
    before: Fields = change.before or {}
    after: Fields = change.after or {}
    for key in (before | after) or [""]:
        cells = (change.action, key, _text(before.get(key)), _text(after.get(key)))
        yield (*time_cells(change.time, zone), *map(protected, cells))


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(str, value))
    return "" if value is None or value is False else "yes" if value is True else str(value)


def _about(subject: Subject) -> str:
    person, zone = subject.person, subject.time_zone
    consent = person.consent
    facts = {
        "Name": person.name,
        "Former names": subject.former_names,
        "Id": person.id,
        "Member id": person.member_id,
        "Standing": person.standing,
        "Groups": person.groups,
        "Hours": person.hours or "any",
        "Admitted from": person.starts,
        "Refused from": person.ends,
        "Uses left": person.uses_left,
        "Has to show": person.entry,
        "Cards": person.cards,
        "PIN": person.has_pin,
        "Face": person.face,
        "Consent": consent and f"{consent.note} ({local_time(consent.time, zone):%Y-%m-%d %H:%M})",
    }
    lines = (f"{key + ':':16}{printable(_text(value)) or 'none'}\n" for key, value in facts.items())
    made = f"{local_time(subject.time, zone):%Y-%m-%d %H:%M %Z}"
    return f"What this facelatch door held about you on {made}\n\n{''.join(lines)}"


def _as_json(subject: Subject) -> bytes:
    facts = msgspec.to_builtins(subject.person) | {"former_names": subject.former_names}
    for key in ("revision", "has_namesake"):
        del facts[key]
    if facts["consent"]:
        del facts["consent"]["by"]
    return msgspec.json.format(msgspec.json.encode({"format_version": FORMAT_VERSION} | facts))
