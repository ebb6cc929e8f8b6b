"""The journal's bounds, and what damage and odd input do to it."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from benchmarks.soak.journal import DAY, fill, history
from edge.domain.events import Fault
from edge.store.entries import BEGINNING, PAGE, Entry, Query
from edge.store.journal import Journal, JournalError
from edge.store.journal_writer import BACKLOG, JournalWriter
from edge.system.settings.config import JournalConfig
from tests.rig.board import PATIENCE, wait_until

NOW = 2e9
EVERYTHING = Query(after=BEGINNING, limit=PAGE, pictures=True)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "journal.db"


@pytest.fixture
def journal(path):
    return Journal(path, JournalConfig(keep_days=10, max_megabytes=1))


def test_the_oldest_entries_make_room(journal, path):
    assert 900_000 < fill(journal, history(40_000, NOW), path) <= 1 << 20
    assert journal.read(Query(limit=1))[0].id == 40_000


def test_pictures_go_before_entries(journal, path):
    entries = (Entry(None, NOW, True, "deny", "no match", picture=bytes(9000)) for _ in range(300))
    assert fill(journal, entries, path) <= 1 << 20
    kept = journal.read(EVERYTHING)
    assert (len(kept), kept[0].has_picture, kept[-1].has_picture) == (300, False, True)


def test_only_a_known_time_ages_an_entry(journal):
    times = [(0, False), (NOW - 11 * DAY, True), (1, False), (NOW - 9 * DAY, True)]
    journal.append(Entry(None, time, known, "lock", "") for time, known in times)
    journal.expire(NOW)
    assert [entry.time for entry in journal.read(EVERYTHING)] == [1, NOW - 9 * DAY]


def test_whatever_is_damaged_the_journal_works_again(journal, path):
    journal.append(history(100, NOW))
    sound, chance = path.read_bytes(), random.Random(0)
    schema = range(sound.index(b"tablepictures"), 4096)
    header = (0, 16, 18, 19, 20, 28, 32, 36, 47, 52, 59, 60)
    for place in (*header, *chance.sample(schema, 25), *chance.sample(range(100, len(sound)), 15)):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 0x85]) + sound[place + 1 :])
        with suppress(JournalError):
            journal.append(history(1, NOW))
            journal.read(EVERYTHING)
        journal.append([Entry(None, NOW, True, "fault", f"after {place}")])
        assert f"after {place}" in [entry.reason for entry in journal.read(EVERYTHING)]


def test_a_damaged_entry_hides_no_other(journal, path):
    journal.append(Entry(None, NOW + 0.5, True, "lock", why) for why in ("first", "second"))
    data = bytearray(path.read_bytes())
    # A row's header gives each column's type: 13 + 2n is a text of n bytes, and 12 + 2n a blob.
    data[data.index(bytes([13 + 2 * len("lock"), 13 + 2 * len("first")])) + 1] -= 1
    path.write_bytes(data)
    reasons = [entry.reason for entry in journal.read(Query())]
    assert reasons == ["this entry is damaged", "second"]


def test_a_later_releases_journal_is_left_alone(journal, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA user_version = 3; PRAGMA application_id = 3")
    before = path.read_bytes()
    with pytest.raises(JournalError, match="later facelatch"):
        journal.append(history(1, NOW))
    assert path.read_bytes() == before


@pytest.mark.parametrize("byte", [60, 63, 68, 71])
def test_a_flipped_bit_in_the_version_costs_nothing(journal, path, byte):
    journal.append(history(1, NOW))
    damaged = bytearray(path.read_bytes())
    damaged[byte] ^= 2
    path.write_bytes(damaged)
    journal.append(history(1, NOW))
    assert len(journal.read(EVERYTHING)) == 2


def test_a_file_name_that_is_not_utf8_does_not_end_the_journal(journal):
    writer = JournalWriter(journal, lambda: (2e9, True))
    writer.record(Fault("cannot play caf\udce9.mp4"))
    assert writer.flush(5)
    assert journal.read(Query())[0].reason == "cannot play caf\\udce9.mp4"


def test_a_long_failure_costs_the_newest_events_and_says_so(tmp_path):
    journal = Journal(tmp_path / "absent" / "journal.db", JournalConfig())
    writer = JournalWriter(journal, lambda: (2e9, True))
    for number in range(BACKLOG + 5):
        writer.record(Fault(str(number)))
    wait_until(lambda: writer.failure)
    (tmp_path / "absent").mkdir()
    wait_until(lambda: not writer.failure)
    assert writer.flush(PATIENCE)
    reasons = [entry.reason for entry in journal.read(Query(limit=2))]
    assert reasons == [str(BACKLOG - 1), "5 events could not be kept in the journal"]
