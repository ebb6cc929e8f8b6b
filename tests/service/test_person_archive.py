"""A person's archive has all that is theirs, and nothing of anyone else's."""

import base64
import csv
import getpass
import io
import json
import stat
import time
import zipfile
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from edge.domain.changes import DOOR_ITSELF
from edge.domain.edits import with_face
from edge.interfaces.journal_export import CSV_HEADER, as_csv
from edge.service.context import Context
from edge.store.entries import Entry
from edge.system.errors import FacelatchError
from edge.system.places import Places
from tests.service.test_commands import Owner


def table(archive, name):
    return list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))


def test_the_archive(tmp_path, tmp_path_factory):
    owner, file = Owner(tmp_path), tmp_path_factory.mktemp("out") / "ann.zip"
    owner("groups", "add", "Days", "--schedule", "mon-fri 08:00-18:00")
    owner("people", "add", "Anne", "--group", "Days", "--consent", "=signed", "--new-pin")
    owner("people", "add", "Bartholomew", "--card", "9:99")
    owner("people", "rename", "Anne", "Ann")
    owner("people", "set", "Ann", "--card", "1:1", "--until", "2040-03-25")
    ann, other = (owner.rules().people.find(name) for name in ("Ann", "Bartholomew"))
    door = Context(Places.of(tmp_path), Places.of(tmp_path).read_config())
    door.gallery.portraits.write("ab12", [[b"portrait"]])
    door.live.change(DOOR_ITSELF, "face enrolled", lambda rules: with_face(rules, ann, "ab12"))
    refusal = Entry(None, time.time(), True, "deny", "no match", picture=b"a stranger")
    owner.journal().append(
        [
            replace(refusal, event="unlock", reason="face", person=ann.id, picture=b"herself"),
            *[replace(refusal, nearest=other.id, picture=None)] * 1500,
            replace(refusal, nearest=ann.id),
            replace(refusal, person=other.id, nearest=ann.id),
            replace(refusal, person=ann.id, nearest=other.id, picture=None),
        ]
    )
    owner("people", "archive", "ann", file)

    archive = zipfile.ZipFile(file)
    modes = {stat.S_IMODE(member.external_attr >> 16) for member in archive.infolist()}
    assert modes | {stat.S_IMODE(file.stat().st_mode)} == {0o600}
    entries = table(archive, "journal.csv")
    assert [(entry["event"], entry["who"] == "you") for entry in entries] == [
        *[("change", True)] * 3,
        *(("unlock", True), ("deny", False), ("deny", False), ("deny", True)),
    ]
    pictures = {name: archive.read(name) for name in archive.namelist() if name.endswith(".jpg")}
    assert pictures == {"portraits/001.jpg": b"portrait", entries[3]["snapshot"]: b"herself"}
    changes = {(c["setting"], c["before"], c["after"]) for c in table(archive, "changes.csv")}
    assert changes >= {("name", "Anne", "Ann"), ("groups", "", "Days"), ("consent", "", "'=signed")}
    assert json.loads(archive.read("person.json"))["cards"] == ["1:1"]
    assert "mon-fri 08:00-18:00" in archive.read("README.txt").decode()
    everything = b"".join(map(archive.read, archive.namelist())).decode()
    secrets = (base64.b64encode(each).decode() for each in (ann.pin.digest, ann.pin.salt))
    for private in (other.name, other.id, "9:99", getpass.getuser(), *secrets):
        assert private not in everything
    assert owner.lines("log", "--person", "Ann")[-1]["reason"] == "data exported"


def test_a_failure_leaves_no_file(tmp_path):
    with pytest.raises(FacelatchError, match="not known"):
        Owner(tmp_path)("people", "archive", "Nobody", tmp_path / "nobody.zip")
    assert not list(tmp_path.glob("*.zip"))


def test_exported_times_are_local_and_tell_a_repeated_hour_apart():
    times = (datetime(2027, 11, 7, hour, 30, tzinfo=UTC).timestamp() for hour in (5, 6))
    text = as_csv((Entry(1, time, True, "lock", "") for time in times), "America/New_York")
    rows = csv.DictReader(io.StringIO(CSV_HEADER + text))
    assert [(row["time"], row["utc_offset_minutes"]) for row in rows] == [
        ("2027-11-07 01:30:00", "-240"),
        ("2027-11-07 01:30:00", "-300"),
    ]
