"""A search that passes over blocks finds just what a plain one does."""

import random

from edge.store import journal_summary
from edge.store.entries import Entry, Query
from edge.store.journal import Journal
from edge.system.settings.config import JournalConfig

KINDS = ["unlock"] * 20 + ["deny", "doorbell"]


def test_through_clock_steps_restores_and_a_fresh_start(tmp_path, monkeypatch):
    monkeypatch.setattr(journal_summary, "BLOCK", 8)
    chance, path = random.Random(0), tmp_path / "journal.db"
    journal, plain = Journal(path, JournalConfig()), Journal(path, JournalConfig())

    def entries():
        times = (n + chance.random() + chance.choice([0] * 30 + [-50, 50]) for n in range(100))
        return [Entry(None, time, True, chance.choice(KINDS), "") for time in times]

    def sometimes(low, high):
        return chance.choice([None, chance.randint(low, high)])

    def start_afresh():
        journal.delete_between(*journal.ends())
        journal.append(entries() + entries() + entries())

    for step in (
        lambda: journal.append(entries()),
        lambda: journal.append(entries()),
        start_afresh,
        lambda: journal.merge_restored(entries()[::-1]),
        lambda: journal.merge_restored(entries()[::-1]),
    ):
        step()
        for _ in range(100):
            kinds = tuple(chance.sample(["deny", "doorbell"], chance.randint(0, 2)))
            times, ids = ([sometimes(*span) for _ in "ab"] for span in ((0, 100), (-200, 300)))
            query = Query(None, kinds, *times, *ids, limit=chance.choice([3, 500]))
            assert journal.read(query) == plain.read(query)
        journal.summarise()

    with journal._open() as database:
        [(first, _)] = journal._summary.spans(database, Query(since=1e9, after=0))
    assert first > 300 - 10
