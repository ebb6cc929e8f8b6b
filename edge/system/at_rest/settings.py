"""The secrets in door.toml. Each is encrypted where it stands, as `encrypted:` and base64."""

import base64
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from edge.system.at_rest.cipher import MARK, Cipher, KeyMissingError, UndecryptableError
from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.source import PATIENCE_SECONDS
from edge.system.files import exists
from edge.system.settings.config import read_config

_PURPOSE = "password in door.toml"
_PREFIX = "encrypted:"
ENCRYPTED_START = _PREFIX + base64.urlsafe_b64encode(MARK).decode()
_SCHEME = re.compile(r"(?i)rtsps?://")
"""It stays readable, so that the door can tell the kind of camera without the key."""
_RETRY_SECONDS = 0.1


def reveal(text: str) -> str:
    """A setting as it was typed. It waits for a key that may be on its way, at the door's start."""
    scheme, value = _split(text)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while value.startswith(MARK):
        try:
            return scheme + Cipher().decrypt(value, _PURPOSE).decode()
        except KeyMissingError:
            if time.monotonic() > deadline:
                raise KeyMissingError(
                    "its password is encrypted, and the door does not have the key."
                ) from None
            time.sleep(_RETRY_SECONDS)
    return text


def converted(toml: str, cipher: FolderCipher, *, drop_lost: bool = False) -> tuple[str, list[str]]:
    """With each secret as the folder wants it, and the names of any that had to be dropped."""

    def convert(value: bytes, may_be_encrypted: bool) -> bytes:
        if not may_be_encrypted:
            return cipher.salvage(value, _PURPOSE, drop_lost=drop_lost)
        if cipher.is_converted(value):
            return value
        return cipher.convert(value, _PURPOSE, drop_lost=drop_lost)

    return _rewritten(toml, convert)


def is_converted(path: Path, cipher: FolderCipher) -> bool:
    """Whether each secret in this file is as the folder wants it."""
    if not exists(path):
        return True
    read_config(path)
    try:
        return converted(text := path.read_bytes().decode("utf-8-sig"), cipher)[0] == text
    except KeyMissingError:
        return False


def readable_settings(content: bytes) -> bytes:
    """For a backup. Whatever cannot be parsed or decrypted stays as it is."""

    def decrypt(value: bytes, _: bool) -> bytes:
        with suppress(KeyMissingError, UndecryptableError):
            return Cipher().decrypt(value, _PURPOSE)
        return value

    return _where_possible(content, decrypt) if ENCRYPTED_START.encode() in content else content


def protected_settings(content: bytes, cipher: FolderCipher) -> bytes:
    """From a backup, to be saved on this door's card."""

    def encrypt(value: bytes, may_be_encrypted: bool) -> bytes:
        is_wanted = may_be_encrypted and value and not value.startswith(MARK)
        return cipher.encrypt(value, _PURPOSE) if is_wanted else value

    return _where_possible(content, encrypt) if cipher.record else content


def _where_possible(content: bytes, change: Callable[[bytes, bool], bytes]) -> bytes:
    with suppress(ValueError, UndecryptableError):
        return _rewritten(content.decode("utf-8-sig"), change)[0].encode()
    return content


def _rewritten(toml: str, change: Callable[[bytes, bool], bytes]) -> tuple[str, list[str]]:
    import tomlkit

    document, dropped = tomlkit.parse(toml), []
    tables: Any = document
    for table, key, may_be_encrypted in _secrets(document.unwrap()):
        scheme, old = _split(str(tables[table][key]))
        if (new := change(old, may_be_encrypted)) == old:
            continue
        if not new:
            del tables[table][key]
            dropped.append(f"{table}.{key}")
        elif new.startswith(MARK):
            tables[table][key] = scheme + _PREFIX + base64.urlsafe_b64encode(new).decode()
        else:
            tables[table][key] = scheme + new.decode()
    return tomlkit.dumps(document), dropped


def _secrets(tables: dict[str, Any]) -> Iterator[tuple[str, str, bool]]:
    """Each one's table and key, and whether the door can do without it."""
    camera, mqtt = tables.get("camera"), tables.get("mqtt")
    if isinstance(camera, dict) and _SCHEME.match(str(camera.get("source"))):
        yield "camera", "source", True
    if isinstance(mqtt, dict) and "password" in mqtt:
        # Cards, PINs and the exit button reach a smart lock through the broker.
        yield "mqtt", "password", "smart_lock" not in tables


def _split(text: str) -> tuple[str, bytes]:
    scheme = found[0] if (found := _SCHEME.match(text)) else ""
    rest = text.removeprefix(scheme)
    if not rest.startswith(ENCRYPTED_START):
        return scheme, rest.encode()
    try:
        return scheme, base64.urlsafe_b64decode(rest.removeprefix(_PREFIX))
    except ValueError:
        raise UndecryptableError(f"an encrypted {_PURPOSE} is cut short. Type it again.") from None
