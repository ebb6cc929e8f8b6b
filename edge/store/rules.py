"""The rules on disk: two checksummed copies, apart from the journal.

A change is acknowledged only once both copies hold it, so either one alone is current.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.domain.rules import Rules
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.private import write_private

FORMAT_VERSION = 2  # version 1 lacks only `ClockWord.correction`, whose default is right for it
_MAGIC = b"facelatch-rules"


class NewerRulesError(FacelatchError):
    """Saving over them would lose what a later release has stored."""


def encode_rules(rules: Rules) -> bytes:
    body = msgspec.json.encode(rules, order="deterministic")
    return b"%s %d %s\n%s" % (_MAGIC, FORMAT_VERSION, _digest(FORMAT_VERSION, body), body)


def decode_rules(data: bytes) -> Rules | None:
    """None if they are damaged."""
    header, _, body = data.partition(b"\n")
    try:
        magic, version, digest = header.split()
        if (magic, digest) != (_MAGIC, _digest(int(version), body)):
            return None
        if int(version) > FORMAT_VERSION:
            raise NewerRulesError("the access rules come from a later facelatch. Upgrade this one.")
        return msgspec.json.decode(body, type=Rules)
    except (ValueError, msgspec.DecodeError):
        return None


def _digest(version: int, body: bytes) -> bytes:
    return hashlib.sha256(b"%d %s" % (version, body)).hexdigest().encode()


class Rulebook:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._copies = (places.state / "rules.a", places.state / "rules.b")
        # In memory on a Pi: a change that the card has refused still outlives a crash.
        self._unsaved = places.runtime / "rules.unsaved"
        self._stamps: tuple[object, ...] = ()

    def load(self) -> Rules:
        """The newest sound copy. With none, a door that has been in use admits nobody."""
        paths = (*self._copies, self._unsaved)
        if sound := [rules for path in paths if (rules := decode_rules(_read(path)))]:
            return max(sound, key=lambda rules: rules.generation)
        in_use = any(path.exists() for path in (*paths, self._places.bundle))
        return Rules(had_bundle=in_use, lost=in_use)

    def holds(self, rules: Rules) -> bool:
        with suppress(NewerRulesError):
            return all(decode_rules(data) == rules for data in set(map(_read, self._copies)))
        return True  # they are not this release's to mend

    def was_touched(self) -> bool:
        """Since this was last asked. It is cheap, but blind to a card that rots by itself."""
        before, self._stamps = self._stamps, tuple(map(_stamp, self._copies))
        return before != self._stamps

    def save(self, rules: Rules) -> None:
        data = encode_rules(rules)
        try:
            for path in self._copies:
                _write(path, data)
        except OSError:
            with suppress(OSError):
                _write(self._unsaved, data)
            raise
        with suppress(OSError):
            self._unsaved.unlink()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _stamp(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_ctime_ns
    return None


def _write(path: Path, data: bytes) -> None:
    with write_private(path) as file:
        file.write(data)
