"""What is inside a backup, once it is decrypted: a zip."""

import io
import os
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec

from edge.domain.changes import ChangeRecord
from edge.domain.errors import NotABackupError
from edge.domain.rules import Rules
from edge.store import migration, templates
from edge.store.entries import Entry, Query
from edge.store.journal import Journal, JournalError
from edge.store.portraits import face_id_of
from edge.store.records import FORMAT_VERSION, NewerRulesError, all_records, from_records
from edge.system.at_rest.cipher import UndecryptableError
from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.settings import readable_settings
from edge.system.errors import FacelatchError
from edge.system.files import exists
from edge.system.private import ENCRYPTION_RECORD, scratch_folder, write_private

BUNDLE, SETTINGS = "bundle", "door.toml"
_RULES, _RULES_VERSION_1, _JOURNAL = "rules.jsonl", "rules", "journal.jsonl"
_CHANGES = "changes.jsonl"
_BATCH = 200
_LONGEST_LINE, _LARGEST_SETTINGS, _LARGEST_RULES = 1 << 20, 1 << 16, 64 << 20


def write_backup(
    file: IO[bytes],
    rules: Rules,
    changes: Iterable[ChangeRecord],
    files: Mapping[str, IO[bytes] | Path],
    journal: Journal | None,
) -> str | None:
    """Streamed, so that it works on a disk that is full or read-only. Returns what it lacks."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(_RULES, "w") as member:
            member.write(b"[%d,%d]\n" % (FORMAT_VERSION, rules.generation))
            for key, body in all_records(rules):
                member.write(msgspec.json.encode((key, msgspec.Raw(body))) + b"\n")
        with archive.open(_CHANGES, "w") as member:
            for change in changes:
                member.write(msgspec.json.encode(change) + b"\n")
        for name, source in files.items():
            _add_file(archive, name, source)
        with archive.open(_JOURNAL, "w", force_zip64=True) as member:
            before = None
            try:
                while journal and (
                    page := journal.read(Query(before=before, limit=_BATCH, pictures=True))
                ):
                    member.write(msgspec.json.Encoder().encode_lines(page[::-1]))
                    before = page[0].id
            except JournalError as error:
                return str(error)
    return None


def _add_file(archive: zipfile.ZipFile, name: str, source: IO[bytes] | Path) -> None:
    with source.open("rb") if isinstance(source, Path) else source as file:
        before = os.fstat(file.fileno()).st_ctime_ns
        with (
            _readable(name, file) as content,
            archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member,
        ):
            shutil.copyfileobj(content, member)
        after = os.fstat(file.fileno())
        if after.st_ctime_ns != before or after.st_nlink == 0:  # as when it is being shredded
            raise FacelatchError("the faces changed during the backup. Try again.")


@contextmanager
def _readable(name: str, file: IO[bytes]) -> Iterator[IO[bytes]]:
    """A backup must open on a door with another key, or none."""
    folder = Path(file.name).parent
    if not exists(folder / ENCRYPTION_RECORD) and name != SETTINGS:
        yield file
    elif name == templates.FILE:
        with scratch_folder(folder) as scratch:
            (copy := templates.TemplateStore(scratch)).add_from(templates.TemplateStore(folder))
            with copy.path.open("rb") as content:
                yield content
    elif name == SETTINGS:
        yield io.BytesIO(readable_settings(file.read()))
    elif face_id_of(name):
        try:
            yield io.BytesIO(FolderCipher(folder).decrypt(file.read(), name))
        except UndecryptableError:  # one damaged file must not prevent every backup
            yield io.BytesIO()
    else:
        yield file


class Backup:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = set(archive.namelist())
        self.with_portraits = set(filter(None, map(face_id_of, self._names)))
        """Face ids."""

    @property
    def settings(self) -> bytes | None:
        return self._read(SETTINGS, _LARGEST_SETTINGS) if SETTINGS in self._names else None

    def rules(self, labels: Collection[str] | None) -> Rules:
        """`labels` are the people in its bundle, if it has one."""
        try:
            if _RULES_VERSION_1 in self._names:
                data = self._read(_RULES_VERSION_1, _LARGEST_RULES)
                return migration.read_version_1(data, labels, self.with_portraits)
            lines = self._lines(_RULES)
            version, generation = msgspec.json.decode(next(lines, b""), type=tuple[int, int])
            if version > FORMAT_VERSION:
                raise NewerRulesError
            records = map(msgspec.json.Decoder(tuple[str, msgspec.Raw]).decode, lines)
            return from_records(generation, ((key, bytes(body)) for key, body in records))
        except ValueError as error:
            raise _incomplete(error) from error

    def extract(self, name: str, folder: Path) -> Path | None:
        if name not in self._names:
            return None
        with self._archive.open(name) as member, write_private(folder / name) as file:
            shutil.copyfileobj(member, file)
        return folder / name

    def changes(self) -> Iterator[ChangeRecord]:
        """Oldest first. A backup of version 1 has none."""
        lines = self._lines(_CHANGES) if _CHANGES in self._names else ()
        return map(msgspec.json.Decoder(ChangeRecord).decode, lines)

    def entries(self) -> Iterator[Entry]:
        """Newest first."""
        return map(msgspec.json.Decoder(Entry).decode, self._lines(_JOURNAL))

    def _read(self, name: str, limit: int) -> bytes:
        with self._archive.open(name) as member:
            return member.read(limit)

    def _lines(self, name: str) -> Iterator[bytes]:
        with self._archive.open(name) as member:
            lines: Iterable[bytes] = iter(lambda: member.readline(_LONGEST_LINE), b"")
            yield from lines


def check_backup_start(start: bytes) -> None:
    """A zip names its first member at byte 30. In every version, that is the rules."""
    if not (start.startswith(b"PK") and start.startswith(_RULES_VERSION_1.encode(), 30)):
        raise NotABackupError


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield Backup(archive)
    except (zipfile.BadZipFile, zlib.error, KeyError, msgspec.DecodeError) as error:
        raise _incomplete(error) from error


def _incomplete(cause: Exception) -> FacelatchError:
    return FacelatchError(f"the backup is incomplete: {cause}.")
