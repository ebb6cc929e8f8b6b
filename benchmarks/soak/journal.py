"""A journal of many events: how fast `facelatch log` answers, and whether it keeps its bounds."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from edge.domain.names import id_from_name
from edge.domain.people import Person, Roster
from edge.domain.rules import Rules
from edge.store.entries import Entry
from edge.store.journal import Journal
from edge.store.rules import RulesStore
from edge.system.settings.config import JournalConfig
from tests.rig.board import PATIENCE, Board
from tests.rig.porch import Porch

DAY = 86_400
_DAYS = 80
_BATCH = 5000
_OFTEN, _ONCE, _NEVER = "Often", "Once", "Never"


class Answer(NamedTuple):
    seconds: float
    lines: int


def history(count: int, end: float) -> Iterator[Entry]:
    """Eighty days. The rare values are in the oldest entry, where they take longest to find."""
    start, often = end - _DAYS * DAY, id_from_name(_OFTEN)
    yield Entry(None, start, True, "doorbell", "rung", id_from_name(_ONCE))
    for number in range(1, count):
        when = start + 2 * DAY + number * (_DAYS - 2) * DAY / count
        yield (
            Entry(None, when, True, "unlock", "face", often, score=5.25),
            Entry(None, when, True, "lock", "pulse ended"),
            Entry(None, when, True, "deny", "no match", nearest=often, score=0.5),
        )[number % 3]


def fill(journal: Journal, entries: Iterator[Entry], path: Path) -> int:
    """Returns the greatest size of its file."""
    greatest = 0
    while batch := list(islice(entries, _BATCH)):
        journal.append(batch)
        greatest = max(greatest, path.stat().st_size)
    return greatest


def time_queries(board: Board, count: int) -> dict[str, Answer]:
    """The whole command against a running daemon, from its start to its exit."""
    porch, now = Porch(board, parts="[site]\ntime_zone = 'UTC'\n"), time.time()
    fill(Journal(board.places.journal, JournalConfig()), history(count, now), board.places.journal)
    people = Roster(Person(id_from_name(name), name) for name in (_OFTEN, _ONCE, _NEVER))
    RulesStore(board.places).rewrite(Rules(generation=1, people=people))
    porch.start("fault")  # it has no camera

    def day(ago: int) -> str:
        return time.strftime("%F", time.gmtime(now - ago * DAY))

    queries = {
        "newest": "",
        "frequent person": f"--person {_OFTEN}",
        "rare person": f"--person {_ONCE}",
        "person with no entry of the kind": f"--person {_OFTEN} --kind doorbell",
        "person who never came": f"--person {_NEVER} --kind unlock",
        "frequent kind": "--kind deny",
        "rare kind": "--kind doorbell",
        "absent kind": "--kind mode",
        "oldest day": f"--until {day(_DAYS)}",
        "one day": f"--since {day(40)} --until {day(40)} --last 50",
        "absent time": f"--since {day(-2)}",
    }
    return {name: _time_log(board, options) for name, options in queries.items()}


def _time_log(board: Board, options: str) -> Answer:
    began = time.monotonic()
    process = board.python("-m", "edge", "log", "--state", board.state, *options.split())
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    return Answer(time.monotonic() - began, len(output.splitlines()))
