"""What each block of the journal holds, so that a search by date or kind can pass most of it over.

It is kept in memory. An index would add to what each entry writes to the SD card.
"""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from edge.store.entries import BEGINNING, Query

BLOCK = 16_384


class _Block(NamedTuple):
    earliest: float
    latest: float
    kinds: frozenset[str]

    def may_fit(self, query: Query) -> bool:
        return (
            (query.since is None or self.latest >= query.since)
            and (query.until is None or self.earliest < query.until)
            and not (query.kinds and self.kinds.isdisjoint(query.kinds))
        )


class Summary:
    """Only of full blocks. Those can lose entries, which leaves their summary true enough."""

    def __init__(self) -> None:
        self._blocks: dict[int, _Block] = {}
        """By their first id, in order."""
        self._witness: tuple[int, float] | None = None
        """An entry after them all. While it is there, none of their ids has been used again."""

    def clear(self) -> None:
        self._blocks, self._witness = {}, None

    def extend(self, database: sqlite3.Connection) -> bool:
        """By one block. False if there is none to add."""
        self._check(database)
        last = database.execute("SELECT id, time FROM events ORDER BY id DESC LIMIT 1").fetchone()
        known = next(reversed(self._blocks)) + BLOCK if self._blocks else BEGINNING
        [start] = database.execute("SELECT min(id) FROM events WHERE id >= ?", (known,)).fetchone()
        self._witness = last
        if start is None or start + BLOCK > last[0]:
            return False
        earliest, latest, kinds = database.execute(
            "SELECT min(CAST(time AS REAL)), max(CAST(time AS REAL)), group_concat(DISTINCT event) "
            "FROM events WHERE id >= ? AND id < ?",
            (start, start + BLOCK),
        ).fetchone()
        if None in (earliest, latest, kinds):  # damaged
            return False
        self._blocks[start] = _Block(earliest, latest, frozenset(kinds.split(",")))
        return True

    def spans(self, database: sqlite3.Connection, query: Query) -> Iterator[tuple[int, int]]:
        """The first and the last id of each stretch that has to be searched, oldest first."""
        self._check(database)
        first = BEGINNING if query.after is None else query.after + 1
        last = -BEGINNING if query.before is None else query.before - 1
        for start, block in self._blocks.items():
            if start <= last and not block.may_fit(query):
                if first < start:
                    yield first, start - 1
                first = max(first, start + BLOCK)
        yield first, last

    def _check(self, database: sqlite3.Connection) -> None:
        there = "SELECT 1 FROM events WHERE id = ? AND time = ?"
        if self._witness and not database.execute(there, self._witness).fetchone():
            self.clear()
