"""The card, and the rules and journal on it. Nothing is mended or created here."""

import os
import shutil
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from edge.domain.door.alarms import Trouble
from edge.interfaces.doctor.check import Check, failure, needs_sudo
from edge.interfaces.doctor.door_state import DoorState
from edge.store.database import file_uri, stored_version
from edge.store.journal import SCHEMA_VERSION
from edge.store.rules import RulesStore

_FULL_MEGABYTES, _LOW_MEGABYTES = 20, 300
_NEW_CARD = "Check the free space. A card that has turned read-only is worn out: replace it."


def check_space(door: DoorState) -> Iterator[Check]:
    state = door.places.state
    free = shutil.disk_usage(next(filter(os.path.exists, (state, *state.parents)))).free >> 20
    finding = f"{free:,} MB free."
    if free >= _LOW_MEGABYTES:
        yield Check("disk space", "ok", finding)
    else:
        remedy = "Delete files, or lower `journal.max_megabytes`. A new bundle needs room too."
        yield Check("disk space", "fail" if free < _FULL_MEGABYTES else "warn", finding, remedy)


def check_writable(door: DoorState) -> Iterator[Check]:
    state = door.places.state
    if door.state_is_closed:
        yield needs_sudo("disk writes")
        return
    try:
        with tempfile.TemporaryFile(dir=state, buffering=0) as file:
            file.write(b"facelatch")
            os.fsync(file.fileno())
        yield Check("disk writes", "ok", f"{state} is writable.")
    except (FileNotFoundError, NotADirectoryError):
        remedy = "Run `facelatch setup`, or name the door's directory with --state."
        yield Check("disk writes", "fail", f"there is no directory {state}.", remedy)
    except OSError as error:
        yield Check("disk writes", "fail", f"cannot write in {state}: {error.strerror}.", _NEW_CARD)


def check_modes(door: DoorState) -> Iterator[Check]:
    state, config = door.places.state, door.places.config
    if door.state_is_closed:
        yield needs_sudo("file modes")
        return
    if os.name != "posix" or not state.is_dir():
        return
    files = _statuses(state)
    owner = files[state].st_uid
    exposed = [path for path, status in files.items() if status.st_mode & 0o077 and path != config]
    with suppress(OSError):
        if config.stat().st_mode & 0o027:  # the service reads it through its group
            exposed.append(config)
    if foreign := [
        path for path, status in files.items() if status.st_uid != owner and path != config
    ]:
        finding = f"the door's user does not own {', '.join(map(str, foreign))}."
        yield Check("file modes", "fail", finding, f"Run: sudo chown -R {owner} {state}")
    elif exposed:
        finding = f"open to other users: {', '.join(map(str, exposed))}."
        remedy = "Use `chmod go=` on each, or `chmod 640` on the service's door.toml."
        yield Check("file modes", "warn", finding, remedy)
    else:
        yield Check("file modes", "ok", "the door's files are private.")


def _statuses(folder: Path) -> dict[Path, os.stat_result]:
    found = {folder: folder.stat()}
    for path in folder.iterdir():
        with suppress(FileNotFoundError):  # a running door's drafts come and go
            if stat.S_ISREG((status := path.lstat()).st_mode):
                found[path] = status
    return found


def check_rules(door: DoorState) -> Iterator[Check]:
    if cause := door.alarm(Trouble.RULES):
        yield failure("rules", cause, _NEW_CARD)
    elif door.status:
        yield Check("rules", "ok", f"the door reports no fault. People: {door.status.people}.")
    elif door.state_is_closed:
        yield needs_sudo("rules")
    else:
        store = RulesStore(door.places)
        rules = store.load()
        if rules.lost:
            remedy = "Restore a backup, or run `facelatch people allow` for each person."
            yield Check("rules", "fail", "they are damaged, so everyone is refused.", remedy)
        elif rules.generation and not store.holds(rules):
            remedy = "Start the door, which mends it. If that recurs, replace the card."
            yield Check("rules", "warn", "one copy is damaged or old.", remedy)
        else:
            yield Check("rules", "ok", f"sound. People: {len(rules.people)}.")


def check_journal(door: DoorState) -> Iterator[Check]:
    if cause := door.alarm(Trouble.JOURNAL):
        yield failure("journal", cause, _NEW_CARD)
    elif door.status:  # a long read would hold up the door's writes
        yield Check("journal", "ok", "the door reports no fault.")
    elif door.state_is_closed:
        yield needs_sudo("journal")
    elif door.in_use:
        yield Check(
            "journal", "warn", "not checked: a door may be using it.", "See the `door` line."
        )
    elif not door.places.journal.exists():
        yield Check("journal", "ok", "empty so far.")
    else:
        yield _stored_journal(door.places.journal)


def _stored_journal(path: Path) -> Check:
    try:
        with closing(sqlite3.connect(f"{file_uri(path)}?mode=ro", uri=True)) as database:
            version = stored_version(database)
            [verdict] = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK:
            return Check("journal", "warn", "a write was cut short.", "Start the door to undo it.")
        version, verdict = 0, str(error)
    if version > SCHEMA_VERSION:
        return Check("journal", "fail", "it comes from a later facelatch.", "Upgrade this one.")
    if verdict != "ok":
        remedy = f"Move {path} away, and the door starts a new one. The rules are kept apart."
        return Check("journal", "fail", f"damaged: {' '.join(verdict.split())}.", remedy)
    return Check("journal", "ok", f"sound, {path.stat().st_size / 2**20:.1f} MB.")
