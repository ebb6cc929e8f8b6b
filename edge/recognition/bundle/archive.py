"""The bundle's container: a zip with a manifest of checksums. Free of numpy."""

import hashlib
import zipfile
import zlib
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import msgspec

from edge.system.errors import BundleError
from edge.system.private import write_private
from edge.system.settings.faces import Liveness

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
MAX_BYTES = 1 << 30


class FrontEnd(StrEnum):
    NETWORK = "network"
    GABOR = "gabor"
    HAAR = "haar"
    PIXELS = "pixels"


class _Versioned(msgspec.Struct, frozen=True):
    format_version: int


class Manifest(_Versioned, frozen=True, forbid_unknown_fields=True):
    people: tuple[Annotated[str, msgspec.Meta(min_length=1)], ...]
    stranger_rate: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    threshold: Annotated[float, msgspec.Meta(gt=0)]
    liveness: Liveness
    demo: bool
    """A demo bundle admits published faces, so it may never drive real pins."""
    front_end: FrontEnd = FrontEnd.GABOR
    verifier: str = ""
    """The face network: "intel", "dlib", "own" or "none". Version 1 did not say."""
    trained_as: int = 1
    """The format version that the trainer wrote. A door saves every bundle in today's."""
    checksums: dict[str, str] = {}


def write_archive(path: Path, manifest: Manifest, members: Mapping[str, bytes]) -> None:
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    text = msgspec.json.encode(msgspec.structs.replace(manifest, checksums=checksums))
    with write_private(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in {MANIFEST: msgspec.json.format(text), **members}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o600 << 16
            archive.writestr(entry, data)


def read_manifest(path: Path) -> Manifest:
    """The manifest alone; `read_archive` checks the rest."""
    return _read(path, whole=False)[0]


def read_archive(path: Path) -> tuple[Manifest, dict[str, bytes]]:
    """The manifest and every member, each checked against its SHA-256."""
    return _read(path, whole=True)


def damaged(path: Path, cause: object) -> BundleError:
    return BundleError(f"bundle {path} is damaged: {cause}. Copy it again, or train a new one.")


def _read(path: Path, *, whole: bool) -> tuple[Manifest, dict[str, bytes]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BundleError(
            f"cannot read bundle {path}: {error.strerror}. Name a file from `facelatch train`."
        ) from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES >> 30} GiB")
            manifest = _parse_manifest(path, archive.read(MANIFEST))
            members = {name: archive.read(name) for name in manifest.checksums if whole}
    except KeyError as error:
        raise damaged(path, error.args[0]) from error
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
        raise damaged(path, error) from error
    for name, data in members.items():
        if hashlib.sha256(data).hexdigest() != manifest.checksums[name]:
            raise damaged(path, f"{name} does not match its checksum")
    return manifest, members


def _parse_manifest(path: Path, text: bytes) -> Manifest:
    try:
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if not 1 <= version <= FORMAT_VERSION:
            raise BundleError(
                f"bundle {path} has format version {version}, and this facelatch reads up to "
                f"{FORMAT_VERSION}. Upgrade facelatch on this machine."
            )
        return msgspec.json.decode(text, type=Manifest)
    except msgspec.DecodeError as error:
        raise damaged(path, f"{MANIFEST}: {error}") from error
