"""The page's speed and memory, with 1,000 people and a million events. For Linux.

python -m tests.interfaces.web.measure
"""

import re
import ssl
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.soak.journal import DAY, fill, history
from edge.domain.credentials import card_of
from edge.domain.names import id_from_name
from edge.domain.people import Person, Roster
from edge.domain.rules import Rules
from edge.store.journal import Journal
from edge.store.rules import RulesStore
from edge.system.settings.config import JournalConfig
from tests.interfaces.web.owner import PASSWORD, Caller, PagedPorch
from tests.rig.board import Board


def measure(board):
    porch = PagedPorch(board, "tls = true")
    names = ["Often", "Once", *(f"Person {number}" for number in range(998))]
    people = Roster(
        Person(id_from_name(name), name, cards=(card_of(n),)) for n, name in enumerate(names, 1)
    )
    RulesStore(board.places).rewrite(Rules(generation=1, people=people))
    journal = board.places.journal
    fill(Journal(journal, JournalConfig()), history(1_000_000, time.time()), journal)
    porch.start("fault")
    pid = int(
        subprocess.check_output(["pgrep", "-P", str(porch.daemon.process.pid), "-f", "remote"])
    )

    def memory(when):
        text = "".join(
            Path(f"/proc/{pid}/{name}").read_text() for name in ("status", "smaps_rollup")
        )
        found = re.findall(r"(?m)^(Rss|Pss|VmHWM):\s+(\d+)", text)
        print(when, *(f"{key} {int(size) >> 10} MB" for key, size in found), sep=", ")

    def seconds(path):
        began = time.monotonic()
        with owner.open("GET", path) as reply:
            assert reply.status == 200, path
            while reply.read(1 << 20):
                pass
        return time.monotonic() - began

    memory("started")
    owner = Caller(
        porch.port, ssl.create_default_context(cafile=board.state / "page-certificate.pem")
    )
    owner.sign_in()
    day = time.strftime("%F", time.gmtime(time.time() - 40 * DAY))
    paths = [
        *("/", "/now", "/people", "/people?q=person+99", "/person?name=Often", "/add", "/system"),
        *("/journal", "/journal?person=Once", "/journal?before=1000", "/journal?kind=doorbell"),
        f"/journal?since={day}&until={day}",
    ]
    for path in paths:
        print(f"{1000 * statistics.median(seconds(path) for _ in range(9)):6.0f} ms  {path}")
    with ThreadPoolExecutor(6) as browsers:
        list(browsers.map(seconds, paths * 10))
    memory("after browsing")
    print(f"{seconds('/journal.csv'):6.0f} s   /journal.csv")
    seconds("/health/checks")
    memory("after an export and a health check")
    assert owner.post("/backup", {"passphrase": PASSWORD, "again": PASSWORD}).status == 200
    memory("after a backup")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        board = Board(Path(folder))
        try:
            measure(board)
        finally:
            board.switch_off()
