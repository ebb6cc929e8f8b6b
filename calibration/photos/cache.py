"""What was measured in each photo, kept for the next training.

An entry is encrypted with a key that only its photo's bytes give. So it cannot be read once the
photo is gone, even if the trainer never runs again to remove it.
"""

import hashlib
import hmac
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from calibration.photos.cache_folders import clear_cache
from calibration.photos.packing import pack, unpack
from edge.recognition.enrolment.figures import Scene

_NONCE = 12
_LARGEST_FILE = 1 << 28  # hashing a longer clip would cost more than reading its start


class CachedFinder:
    """A cache that is damaged, full or swept by another run costs only time."""

    def __init__(
        self, find: Callable[[Path], Scene], cache_folder: Path, fingerprint: bytes
    ) -> None:
        """`fingerprint` stands for everything besides the photo that decides what `find` gives."""
        self._find = find
        self._cache_folder = cache_folder
        self._fingerprint = fingerprint
        self._used: set[str] = set()

    def __call__(self, path: Path) -> Scene:
        key = self._key(path)
        if key is None:
            return self._find(path)
        entry = self._cache_folder / hashlib.sha256(key).hexdigest()
        self._used.add(entry.name)
        with suppress(OSError, InvalidTag, ValueError):
            return _read(entry, key, path)
        scene = self._find(path)
        if self._key(path) == key:  # or the photo changed meanwhile, and this may be either face
            with suppress(OSError):
                _write(entry, key, scene)
        return scene

    def forget_unused(self) -> None:
        clear_cache(self._cache_folder, keeping=self._used)

    def _key(self, path: Path) -> bytes | None:
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
                return hmac.digest(content, self._fingerprint, "sha256")
        return None


def _read(entry: Path, key: bytes, photo: Path) -> Scene:
    sealed = entry.read_bytes()
    scene = unpack(ChaCha20Poly1305(key).decrypt(sealed[:_NONCE], sealed[_NONCE:], None), Scene)
    scene.path = photo  # it may have been renamed or copied
    for figure in scene.figures:
        figure.path = photo
    return scene


def _write(entry: Path, key: bytes, scene: Scene) -> None:
    """Not flushed to the disk, which takes longer than measuring: a torn entry fails to decrypt."""
    nonce = os.urandom(_NONCE)
    descriptor, draft = tempfile.mkstemp(dir=entry.parent)
    with os.fdopen(descriptor, "wb") as file:
        file.write(nonce + ChaCha20Poly1305(key).encrypt(nonce, pack(scene), None))
    Path(draft).replace(entry)
