"""The bundle's container: a zip with a manifest of checksums. Free of numpy."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Annotated

import msgspec

from edge.recognition.features.kinds import FrontEnd
from edge.system.errors import BundleError
from edge.system.private import write_private
from edge.system.settings.faces import Liveness

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
MAX_BYTES = 1 << 30
_MAX_MANIFEST_BYTES = 8 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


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
    if sum(map(len, members.values())) > MAX_BYTES - _MAX_MANIFEST_BYTES:
        raise BundleError(
            "the bundle would pass the limit of 1 GiB. Leave out portraits or people."
        )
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


def check_archive(path: Path) -> None:
    """As `read_archive`, but holding no member in memory."""
    manifest = read_manifest(path)
    try:
        with zipfile.ZipFile(path) as archive:
            for name, checksum in manifest.checksums.items():
                with archive.open(name) as member:
                    if hashlib.file_digest(member, "sha256").hexdigest() != checksum:  # type: ignore[call-overload]
                        raise ValueError(f"{name} does not match its checksum")
    except (KeyError, *_DAMAGE) as error:
        raise damaged(path, error) from error


def check_bundle_start(start: bytes, name: str) -> None:
    """For a stream, whose directory comes last. A zip names its first member at byte 30."""
    if not (start.startswith(b"PK") and start.startswith(MANIFEST.encode(), 30)):
        raise BundleError(f"{name} is no bundle. Choose a file from `facelatch train`.")


def check_could_be_bundle(file: IO[bytes], name: str) -> None:
    """Before it is copied anywhere. A pipe cannot be looked into, and passes."""
    if file.seekable():
        if (size := file.seek(0, os.SEEK_END)) > MAX_BYTES:
            raise BundleError(
                f"{name} is no bundle: it has {size >> 20:,} MB, and the limit is 1,024."
            )
        _read_from(file, name, whole=False)
        file.seek(0)


def model_tag(manifest: Manifest) -> str:
    """Templates mean something only under the model with the same tag."""
    facts = sorted(manifest.checksums.items()), manifest.format_version
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:32]


def damaged(path: Path | str, cause: object) -> BundleError:
    return BundleError(f"bundle {path} is damaged: {cause}. Copy it again, or train a new one.")


def _read(path: Path, *, whole: bool) -> tuple[Manifest, dict[str, bytes]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BundleError(
            f"cannot read bundle {path}: {error.strerror}. Name a file from `facelatch train`."
        ) from error
    with file:
        return _read_from(file, path, whole=whole)


def _read_from(
    file: IO[bytes], path: Path | str, *, whole: bool
) -> tuple[Manifest, dict[str, bytes]]:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES >> 30} GiB")
            # The control process reads this, and a zip can lie about a member's size.
            if archive.getinfo(MANIFEST).file_size > _MAX_MANIFEST_BYTES:
                raise ValueError(f"its manifest has more than {_MAX_MANIFEST_BYTES >> 20} MB")
            with archive.open(MANIFEST) as member:
                manifest = _parse_manifest(path, member.read(_MAX_MANIFEST_BYTES))
            members = {name: archive.read(name) for name in manifest.checksums if whole}
    except KeyError as error:
        raise damaged(path, error.args[0]) from error
    except _DAMAGE as error:
        raise damaged(path, error) from error
    for name, data in members.items():
        if hashlib.sha256(data).hexdigest() != manifest.checksums[name]:
            raise damaged(path, f"{name} does not match its checksum")
    return manifest, members


def _parse_manifest(path: Path | str, text: bytes) -> Manifest:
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
