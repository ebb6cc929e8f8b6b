"""How fast the page and the API answer, with 20,000 people and a full journal. For Linux.

    python -m benchmarks.page [--people N] [--megabytes N]

It runs a door without a camera, and asks it over TLS, each time on a new connection.
"""

import argparse
import random
import re
import sqlite3
import ssl
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

from edge.domain.credentials import Face, card_of
from edge.domain.edits import MAX_PEOPLE
from edge.domain.groups import Group
from edge.domain.names import id_from_name, new_face_id, new_group_id
from edge.domain.people import Consent, Person, Roster
from edge.domain.roles import Role
from edge.domain.rules import Rules
from edge.domain.schedule import parse_hours
from edge.service.messages.accounts import AddToken, IssuedToken
from edge.store.entries import Entry
from edge.store.journal import DAY, Journal
from edge.store.rules import RulesStore
from edge.system.settings.config import JournalConfig
from tests.interfaces.web.owner import Caller, PagedPorch
from tests.rig.board import Board

LIMIT_MILLISECONDS = 50
_REPEATS = 9
_GROUPS = 50
_JOURNAL_DAYS = 80
_SECONDS_APART = 1.5  # so that a full journal ends before today
_BATCH = 20_000
_SOMEONE = "Member 12"


def club(size: int) -> Rules:
    """Each has a face, a card and one or two groups, and every other one an end date."""
    chance, today = random.Random(0), datetime.now()  # noqa: DTZ005 - wall-clock time
    hours = [f"mon-fri {n % 8 + 4:02}:00-{n % 5 + 19}:00; sat 09:00-13:00" for n in range(_GROUPS)]
    groups = [Group(new_group_id(), f"Group {n}", parse_hours(h)) for n, h in enumerate(hours)]
    people = (
        Person(
            id_from_name(f"Member {number}"),
            f"Member {number}",
            member_id=f"M-{number:05}",
            groups=tuple(group.id for group in chance.sample(groups, chance.randint(1, 2))),
            ends=today + timedelta(chance.uniform(-30, 365)) if number % 2 else None,
            cards=(card_of(8_000_000 + number),),
            face=Face(new_face_id()),
            consent=Consent("form signed", time.time(), "owner"),
        )
        for number in range(size)
    )
    return Rules(generation=1, people=Roster(people), groups={g.id: g for g in groups})


def fill_journal(path: Path, rules: Rules, megabytes: int) -> int:
    """With visits, to nearly its limit. The only doorbell is the oldest entry."""
    start = time.time() - _JOURNAL_DAYS * DAY
    Journal(path, JournalConfig()).append([Entry(None, start, True, "doorbell", "rung")])
    chance, ids, count = random.Random(0), list(rules.people), 1
    insert = (
        "INSERT INTO events (time, clock_known, event, reason, person, nearest, score) "
        "VALUES (?, 1, ?, ?, ?, ?, ?)"
    )
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA cache_size = -300000; PRAGMA synchronous = OFF; BEGIN")
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        while database.execute(size).fetchone()[0] < 0.98 * (megabytes << 20):
            rows: list[tuple[object, ...]] = []
            for person in chance.choices(ids, k=_BATCH):
                when = start + (count + len(rows)) * _SECONDS_APART
                rows += [
                    (when, "deny", "no match", None, person, 0.5),
                    (when, "unlock", "face", person, None, 5.25),
                    (when, "lock", "pulse ended", None, None, None),
                ]
            count += database.executemany(insert, rows).rowcount
        database.execute("COMMIT")
    return count


def screens() -> list[str]:
    day = time.strftime("%F", time.gmtime(time.time() - (_JOURNAL_DAYS - 1) * DAY))
    variants: dict[str, list[dict[str, str]]] = {
        "/people": [
            *({"q": text} for text in ("ember 199", "0008000012", "nobody")),
            *({"only": only} for only in ("may-enter", "refused", "waiting")),
            {"group": "Group 7"},
        ],
        "/people/many": [{"whole": "Group 7"}, {"q": "ember 19"}],
        "/group": [{"name": "Group 7"}],
        "/journal": [
            *({"person": text} for text in (_SOMEONE, "ember 199")),
            *({"kind": kind} for kind in ("deny", "doorbell")),
            {"since": day, "until": day},
        ],
        "/audit": [{"person": _SOMEONE}],
    }
    plain = ["/", "/now", "/add", "/groups", "/codes", "/system", "/health"]
    plain += ["/invitations", "/spreadsheet", "/administrators", "/tokens", "/account"]
    plain.append(f"/person?{urlencode({'name': _SOMEONE})}")
    return plain + [
        f"{path}?{urlencode(query)}".rstrip("?")
        for path, queries in variants.items()
        for query in ({}, *queries)
    ]


def api_calls() -> list[str]:
    someone = quote(_SOMEONE)
    paths = (
        *("status", "holidays", "me", "administrators", "tokens", "audit", "openapi.json"),
        *("people", "people?search=ember+199", "people?only=refused", f"people/{someone}"),
        *("groups", "groups/Group%207"),
        *("journal", f"journal?person={someone}", "journal?kinds=doorbell"),
    )
    return [f"/api/v1/{path}" for path in paths]


def cpu_seconds(pids: list[int]) -> float:
    # Linux's id for a process's CPU clock, as clock_getcpuclockid(3) makes it.
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)


def report(
    label: str, pids: list[int], ask: Callable[[], int], before: Callable[[], object] = tuple
) -> None:
    clock, cpu = [], []
    for _ in range(_REPEATS):
        before()
        began, used = time.monotonic(), cpu_seconds(pids)
        if (status := ask()) != 200:
            raise SystemExit(f"{label} answered {status}")
        clock.append(1000 * (time.monotonic() - began))
        cpu.append(1000 * (cpu_seconds(pids) - used))
    slow = " | over" if statistics.median(clock) > LIMIT_MILLISECONDS else ""
    print(f"{statistics.median(clock):5.0f} | {statistics.median(cpu):5.0f} | {label}{slow}")


def resident_megabytes(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) >> 10


def measure(board: Board, people: int, megabytes: int) -> None:
    porch, rules = PagedPorch(board, "tls = true"), club(people)
    RulesStore(board.places).rewrite(rules)
    entries = fill_journal(board.places.journal, rules, megabytes)
    print(f"{people:,} people, {_GROUPS} groups, {entries:,} entries in {megabytes} MB")
    board.set_clock(0, synchronised=True)
    porch.start("fault")
    pids = [porch.daemon.process.pid, porch.page_pid()]
    tls = ssl.create_default_context(cafile=board.state / "page-certificate.pem")
    owner = Caller(porch.port, tls).sign_in()

    token = porch.owner.ask(AddToken("benchmark", Role.OWNER), IssuedToken).token

    def get(path: str) -> int:
        headers = {"Authorization": f"Bearer {token}"} if path.startswith("/api/") else {}
        return int(owner.send("GET", path, headers=headers).status)

    def save() -> int:
        return int(owner.post("/person", {"consent": str(time.time())}, name=_SOMEONE).status)

    print(f"Medians of {_REPEATS}, in ms: by the clock | CPU of the door and the page | request")
    for path in (*screens(), *api_calls()):
        report(path, pids, partial(get, path))
    report("/people, just after a change", pids, partial(get, "/people"), save)
    report("saving a person", pids, save)
    print(f"The page's process holds {resident_megabytes(pids[1])} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=MAX_PEOPLE)
    parser.add_argument("--megabytes", type=int, default=JournalConfig().max_megabytes)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        board = Board(Path(folder))
        try:
            measure(board, options.people, options.megabytes)
        finally:
            board.switch_off()


if __name__ == "__main__":
    main()
