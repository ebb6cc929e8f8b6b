"""Which snapshots cannot show a forgotten person. A child process compares the faces, because
the control process loads no numpy."""

import hashlib
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

import msgspec

from edge.store.journal import Journal, JournalError
from edge.system.paths_in_json import encode_path

_MOST_SNAPSHOTS = 2000  # about 10 MB
_SECONDS = 15  # whoever asked to forget waits 30 s for the answer


class Screening(msgspec.Struct, frozen=True):
    bundle: Path
    names: frozenset[str]
    snapshots: list[bytes]


def snapshots_of_others(journal: Journal, bundle: Path, names: Collection[str]) -> set[bytes]:
    """The digests of unidentified visitors' snapshots that clearly show none of these people.

    The newest are compared first. One that fails, or is not reached in time, is not among them.
    """
    try:
        snapshots = journal.unidentified_pictures(_MOST_SNAPSHOTS)
        if not snapshots:
            return set()
        job = Screening(bundle, frozenset(names), snapshots)
        answer = subprocess.run(
            (sys.executable, "-P", "-m", "edge.service.screening"),
            input=msgspec.json.encode(job, enc_hook=encode_path),
            capture_output=True,
            timeout=_SECONDS,
        ).stdout
    except subprocess.TimeoutExpired as late:
        answer = late.stdout or b""
    except (JournalError, OSError):
        return set()
    return set(answer.split())


def digest(jpeg: bytes) -> bytes:
    return hashlib.sha256(jpeg).hexdigest().encode()
