"""No wrong date costs an entry, and none keeps one for ever."""

import json
import time
from types import SimpleNamespace

import pytest

from edge.store import retention
from edge.store.entries import BEGINNING, PAGE, Entry, Query
from edge.store.journal import DAY, Journal
from edge.store.retention import Retention
from edge.system.settings.config import JournalConfig
from tests.rig.board import PATIENCE, wait_until
from tests.rig.porch import Porch

KEEP = 10
YEAR = 365


class Door:
    """A journal on a pretend clock. Times are in days, and `error` is the wall clock's."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.day, self.error, self.witness = folder, 20_000, 0, "NTP"
        self.journal = Journal(folder / "journal.db", JournalConfig(keep_days=KEEP))
        monkeypatch.setattr(retention, "time", SimpleNamespace(monotonic=lambda: self.day * DAY))
        self.restart()

    @property
    def now(self):
        return (self.day + self.error) * DAY

    def restart(self, off=0):
        self.day += off
        self.retention = Retention(self.journal, self.folder / "retention.json", KEEP)

    def set_clock(self, witness, error=0):
        self.witness, self.error = witness, error
        self.tend()

    def tend(self):
        self.retention.expire(self.now if self.witness else None, verified=self.witness == "NTP")

    def run(self, days):
        for _ in range(days):
            self.day += 1
            self.tend()

    def write(self, reason, place=None, age=0):
        known = self.witness is not None
        self.journal.append([Entry(place, self.now - age * DAY, known, "lock", reason)])

    def kept(self):
        return [entry.reason for entry in self.journal.read(Query(after=BEGINNING, limit=PAGE))]


@pytest.fixture
def door(tmp_path, monkeypatch):
    return Door(tmp_path, monkeypatch)


@pytest.mark.parametrize("corrected_by", ["NTP", "the owner", None])
@pytest.mark.parametrize("error", [-YEAR, -4, 4, YEAR])
@pytest.mark.parametrize("history", [0, 3])
def test_each_entry_lasts_its_days_whatever_the_date_said(door, history, error, corrected_by):
    written = []
    for witness, wrong_by, days in (
        ("NTP", 0, history),
        ("the owner", error, 3),
        (None, -2 * YEAR, 2),
        (corrected_by, 0, KEEP + 5),
    ):
        door.restart()
        door.set_clock(witness, wrong_by)
        for _ in range(days):
            door.write(str(door.day))
            written.append(door.day)
            door.run(1)
            kept = set(map(int, door.kept()))
            assert kept >= {day for day in written if door.day - day < KEEP}
            assert door.day - min(kept) <= KEEP + 1


def test_with_ntp_the_days_switched_off_count(door):
    door.write("old")
    door.run(5)
    door.write("recent")
    door.restart(off=KEEP - 1)
    door.tend()
    assert door.kept() == ["recent"]


def test_entries_from_before_a_doubtful_date_go_by_their_own(door):
    door.write("old", age=KEEP + 2)
    door.write("recent", age=1)
    door.set_clock("the owner", YEAR)
    assert door.kept() == ["recent"]


def test_a_wrong_date_among_earlier_entries_costs_none_and_passes(door):
    door.write("right", age=KEEP - 1)
    door.write("a year back", age=YEAR)
    door.write("corrected")
    door.run(3)
    assert door.kept()[-2:] == ["a year back", "corrected"]
    door.restart(off=KEEP)
    door.tend()
    assert door.kept() == []


@pytest.mark.parametrize("witness", ["NTP", None])
def test_restored_entries_do_not_go_with_the_doors_older_ones(door, witness):
    door.set_clock(witness)
    door.write("own")
    door.run(KEEP - 1)
    door.write("restored", place=0)
    door.run(KEEP - 1)
    assert door.kept() == ["restored"]
    door.run(3)
    assert door.kept() == []


def test_a_journal_that_starts_afresh_is_not_aged_by_the_old_one(door):
    door.set_clock(None)
    door.write("lost")
    door.run(KEEP - 1)
    (door.folder / "journal.db").unlink()
    door.write("new")
    door.run(3)
    assert door.kept() == ["new"]


def test_a_damaged_count_of_running_time_only_delays(door):
    door.set_clock(None)
    door.write("entry")
    door.run(5)
    (door.folder / "retention.json").write_bytes(b'{"running": \xff')
    door.restart()
    door.run(KEEP - 1)
    assert door.kept() == ["entry"]
    door.run(3)
    assert door.kept() == []


@pytest.mark.parametrize("error", [-YEAR, YEAR])
def test_trusting_a_wrong_year_and_restarting_keeps_the_journal(board, error):
    def command(*words):
        process = board.python("-m", "edge", *words, "--state", board.state)
        output, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, errors
        return output

    def reasons():
        return [json.loads(line)["reason"] for line in command("log", "--json").splitlines()]

    porch = Porch(board)
    ages = {"expired": 200, "last week": 7}
    Journal(board.places.journal, JournalConfig()).append(
        Entry(None, time.time() - age * DAY, True, "lock", why) for why, age in ages.items()
    )
    board.set_clock(error * DAY, synchronised=False)
    command("clock", "--trust")
    for shift, synchronised in ((error * DAY, False), (0, True)):
        board.set_clock(shift, synchronised=synchronised)
        porch.start("fault")  # it has no camera
        wait_until(lambda: porch.status().clock)
        if synchronised:
            wait_until(lambda: "expired" not in reasons())
        assert reasons()[:3].count("last week") == reasons().count("clock confirmed") == 1
        porch.kill()
