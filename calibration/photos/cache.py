"""What was measured in each photo, kept for the next training.

An entry is encrypted with a key that only its photo's bytes give. So it cannot be read once the
photo is gone, even if the trainer never runs again to remove it.
"""

import hashlib
import hmac
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from calibration.photos.cache_folders import LABEL
from calibration.photos.packing import pack, unpack
from edge.recognition.enrolment.figures import Scene

_LARGEST_FILE = 1 << 28  # hashing a longer clip would cost more than reading its start


@dataclass
class CachedFinder:
    """A cache that is damaged, full or swept by another run costs only time."""

    find: Callable[[Path], Scene]
    folder: Path
    fingerprint: bytes
    """Of everything besides the photo that decides what `find` gives."""
    _used: set[Path] = field(default_factory=set)

    def __call__(self, photo: Path) -> Scene:
        if not (key := self._key(photo)):
            return self.find(photo)
        entry = self.folder / hashlib.sha256(key).hexdigest()
        self._used.add(entry)
        with suppress(OSError, InvalidTag, ValueError):
            sealed = entry.read_bytes()
            scene = unpack(ChaCha20Poly1305(key).decrypt(sealed[:12], sealed[12:], None), Scene)
            scene.path = photo  # it may have been renamed or copied
            for figure in scene.figures:
                figure.path = photo
            return scene
        scene, nonce = self.find(photo), os.urandom(12)
        if self._key(photo) == key:  # or the photo changed meanwhile, and this may be either face
            with suppress(OSError):
                entry.touch(0o600)
                entry.write_bytes(nonce + ChaCha20Poly1305(key).encrypt(nonce, pack(scene), None))
        return scene

    def forget_unused(self) -> None:
        for entry in set(self.folder.glob("*")) - self._used - {self.folder / LABEL}:
            with suppress(OSError):
                entry.unlink()

    def _key(self, photo: Path) -> bytes | None:
        with suppress(OSError):
            if photo.is_file() and photo.stat().st_size <= _LARGEST_FILE:
                with photo.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
                return hmac.digest(content, self.fingerprint, "sha256")
        return None
