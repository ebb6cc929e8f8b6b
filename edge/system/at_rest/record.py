"""`encryption.json`: where the key comes from, and how far a change of key has got.

The key follows from the source alone, so losing this file loses no face.
"""

from enum import StrEnum
from pathlib import Path
from typing import Literal

import msgspec

from edge.system.at_rest import keyring
from edge.system.at_rest.cipher import (
    Cipher,
    KeyMissingError,
    UndecryptableError,
    derive_key,
    id_of,
)
from edge.system.at_rest.new_key import fit_material
from edge.system.at_rest.source import PATIENCE_SECONDS, KeySource, read_source
from edge.system.errors import FacelatchError
from edge.system.private import ENCRYPTION_RECORD, shred, shredding, write_private

_EARLIER = "list of earlier keys"


class Stage(StrEnum):
    ENCRYPTING = "encrypting"
    """Some files may still be readable, or under an earlier key."""
    ENCRYPTED = "encrypted"
    DECRYPTING = "decrypting"


class Record(msgspec.Struct, frozen=True):
    version: Literal[1]
    source: KeySource
    key_id: bytes
    stage: Stage
    earlier_keys: bytes | None = None
    """Encrypted under the key, for as long as some files may need them."""


def read_record(state: Path) -> Record | None:
    """None if encryption is off."""
    path = state / ENCRYPTION_RECORD
    try:
        return msgspec.json.decode(path.read_bytes(), type=Record)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise _damaged(state) from None


def fetch_key(state: Path, seconds: float = PATIENCE_SECONDS) -> None:
    """Afterwards this process holds the door's key, if it has one."""
    if (record := read_record(state)) and not Cipher().holds(record.key_id):
        keyring.hold(keys_from_source(state, record, seconds))


def keys_from_source(state: Path, record: Record, seconds: float = PATIENCE_SECONDS) -> list[bytes]:
    key = derive_key(read_source(record.source, state, seconds).strip())
    if id_of(key) != record.key_id:
        raise KeyMissingError(f"{record.source} gives another key than this door's. Check it.")
    return [*_earlier_keys(state, record, Cipher([key])), key]


def begin_encrypting(state: Path, source: KeySource, *, old_is_lost: bool = False) -> None:
    """From here on, all that is written is under the key from `source`."""
    keyring.hold([key := derive_key(fit_material(source, state).strip())])
    earlier = set(_present_keys(state, old_is_lost=old_is_lost)) - {key}
    wrapped = Cipher().encrypt(id_of(key), msgspec.json.encode(earlier), _EARLIER)
    _write(state, Record(1, source, id_of(key), Stage.ENCRYPTING, wrapped))


def begin_decrypting(state: Path, *, key_is_lost: bool = False) -> None:
    _present_keys(state, old_is_lost=key_is_lost)
    if record := read_record(state):
        _write(state, msgspec.structs.replace(record, stage=Stage.DECRYPTING))


def finish(state: Path, record: Record) -> None:
    """Once every file is as `record` wants it."""
    if record.stage is Stage.DECRYPTING:
        shred(state / ENCRYPTION_RECORD)
    else:
        _write(state, Record(1, record.source, record.key_id, Stage.ENCRYPTED))


def _present_keys(state: Path, *, old_is_lost: bool) -> list[bytes]:
    try:
        record = read_record(state)
    except KeyMissingError:
        return []  # converting the files shows whether the new key is the right one
    if record is None:
        return []
    try:
        fetch_key(state)
        keys = _earlier_keys(state, record, Cipher())
    except KeyMissingError as error:
        if old_is_lost:
            return []
        raise FacelatchError(f"{error} If it is lost for good, add --key-is-lost.") from error
    keyring.hold(keys)
    return [*keys, *(key for key in keyring.held() if id_of(key) == record.key_id)]


def _earlier_keys(state: Path, record: Record, cipher: Cipher) -> list[bytes]:
    if record.earlier_keys is None:
        return []
    try:
        return msgspec.json.decode(cipher.decrypt(record.earlier_keys, _EARLIER), type=list[bytes])
    except UndecryptableError:
        raise _damaged(state) from None


def _write(state: Path, record: Record) -> None:
    with shredding(path := state / ENCRYPTION_RECORD), write_private(path) as file:
        file.write(msgspec.json.encode(record))


def _damaged(state: Path) -> KeyMissingError:
    return KeyMissingError(
        f"{state / ENCRYPTION_RECORD} is damaged, or from a later facelatch. Name the key again: "
        "`sudo facelatch encryption on`, with --key-file or --key-command."
    )
