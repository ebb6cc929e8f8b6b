"""The copy of the state that an upgrade keeps, so that the owner can go back.

It holds faces, so it lives inside the state directory, where the door itself can delete it.
"""

import filecmp
import os
import shutil
import stat
import time
from contextlib import suppress
from pathlib import Path

from edge.store import templates
from edge.store.database import FAILURES, stored_version, transaction
from edge.store.portraits import face_id_of
from edge.system.errors import FacelatchError
from edge.system.files import exists
from edge.system.places import Places
from edge.system.private import is_draft, move_durably, shred, shredding, write_private

KEPT_DAYS = 7

_RULES = ("rules.a", "rules.b")
_SPARE_BYTES = 50 << 20  # the door must still be able to save a revocation
_SETTLED_SECONDS = 2


def folder(state: Path) -> Path:
    """If it exists, it is whole."""
    return state / "before-upgrade"


def _unfinished(state: Path) -> Path:
    return state / "before-upgrade.part"


def begin(state: Path) -> None:
    """Replace any earlier copy with a rough one, while the door runs on."""
    needed = _size(state) + _SPARE_BYTES
    free = shutil.disk_usage(state).free + _size(folder(state)) + _size(_unfinished(state))
    if free < needed:
        raise FacelatchError(
            f"no room for a copy of {state}: it needs {needed >> 20:,} MB, and {free >> 20:,} MB "
            "are free. Delete something, then run this again."
        )
    discard(state)
    with suppress(FileNotFoundError):  # the door has just removed a file, or this very copy
        _catch_up(state)


def finish(state: Path) -> None:
    """Make it exact. The caller has stopped the door, and owns the state."""
    _catch_up(state)
    os.utime(_unfinished(state))
    move_durably(_unfinished(state), folder(state))


def discard(state: Path) -> None:
    _shred_unfinished(state)
    if exists(folder(state)):
        move_durably(folder(state), _unfinished(state))  # a kill must not leave half a copy
        _shred_unfinished(state)


def expire(state: Path) -> None:
    for each in (folder(state), _unfinished(state)):
        # Either way round: a copy that is dated by a wrong clock must go too.
        if exists(each) and abs(time.time() - each.stat().st_mtime) > KEPT_DAYS * 86400:
            discard(state)


def journal_goes_back(places: Places) -> bool:
    """Only if its format has changed. Otherwise the entries since the upgrade can stay."""
    kept = folder(places.state) / places.journal.name
    with suppress(*FAILURES), transaction(kept) as old, transaction(places.journal) as new:
        return stored_version(old) != stored_version(new)
    return False


def put_back(places: Places) -> None:
    """The rules, the faces and the model. It can be run again after a kill.

    The rest stays as it is now: old wiring, keys, passwords or invitations could open the door.
    """
    state, copy = places.state, folder(places.state)
    faces = {name for name in _files(state) | _files(copy) if face_id_of(name)}
    databases = [templates.FILE, *([places.journal.name] if journal_goes_back(places) else [])]
    for name in (*faces, places.bundle.name, *databases, *_RULES):
        for each in (f"{name}-journal", name):  # SQLite's record of a write that was cut short
            if not exists(copy / each):
                shred(state / each)
            elif not (exists(state / each) and filecmp.cmp(copy / each, state / each, False)):
                _copy(copy / each, state / each)
    shred(places.unsaved_rules)


def _files(place: Path) -> dict[str, os.stat_result]:
    """Not folders: a hub fills its broker's again from the rules."""
    found = {}
    for path in place.iterdir() if exists(place) else ():
        with suppress(FileNotFoundError):
            if stat.S_ISREG((status := path.stat()).st_mode) and not is_draft(path):
                found[path.name] = status
    return found


def _size(place: Path) -> int:
    return sum(max(status.st_size, 512 * status.st_blocks) for status in _files(place).values())


def _catch_up(state: Path) -> None:
    """Copies only what has changed, so the door need be stopped only briefly."""
    copy = _unfinished(state)
    copy.mkdir(mode=0o700, exist_ok=True)
    began, wanted, have = time.time(), _files(state), _files(copy)
    for name in have.keys() - wanted.keys():
        shred(copy / name)
    for name, status in wanted.items():
        # A copy's mtime is its source's ctime, which every write or replacement moves.
        if name not in have or have[name].st_mtime_ns != status.st_ctime_ns:
            _copy(state / name, copy / name)
            # Two writes within one tick of the clock leave the same time.
            is_settled = abs(began - status.st_ctime) > _SETTLED_SECONDS
            os.utime(copy / name, ns=(0, status.st_ctime_ns if is_settled else 0))


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as old, shredding(target), write_private(target) as new:
        shutil.copyfileobj(old, new)


def _shred_unfinished(state: Path) -> None:
    if exists(copy := _unfinished(state)):
        for path in copy.iterdir():
            shred(path)
        copy.rmdir()
