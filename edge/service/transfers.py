"""Bundles and backups, coming in and going out."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from edge.domain.imports import with_backup, with_bundle
from edge.domain.rules import Mode, Rules
from edge.recognition.bundle.archive import MAX_BYTES, read_manifest
from edge.service.context import Records
from edge.service.listings import described, listings
from edge.service.messages import Installed, Restored
from edge.store.backup import open_backup, write_backup
from edge.store.portraits import albums_of
from edge.system.errors import BundleError, FacelatchError
from edge.system.private import scratch_file

_MAX_BACKUP_BYTES = 16 << 30


def install(records: Records, source: Path, *, demo: bool = False) -> Installed:
    """A bad bundle raises, and changes nothing."""
    manifest = read_manifest(source)
    records.bundles.check(manifest)
    if manifest.demo and not demo:
        raise BundleError("a demo bundle opens for published photos, and is never installed.")
    with records.bundle_lock:
        before = records.rules
        _swap_in(records, source, lambda rules: rules)
        people = records.rules.people
        faces = [name for name, person in people.items() if person.face != "none"]
        dropped = [
            name
            for name, was in before.people.items()
            if was.face != "none" and (now := people.get(name)) and now.face == "none"
            if now.cards or now.pin
        ]
        waiting = [name for name in faces if people[name].face == "waiting"]
        forgotten = sum(map(records.rules.has_forgotten, manifest.people))
        pictured = albums_of(records.places, people).keys()
        own_face, lost_face = sorted(pictured & set(manifest.people)), sorted(pictured - set(faces))
        return Installed(len(faces), waiting, forgotten, dropped, own_face, lost_face)


def install_upload(records: Records, file: IO[bytes], file_name: str) -> Installed:
    with spooled(records, file, MAX_BYTES) as spool:
        try:
            return install(records, spool)
        except BundleError as error:
            raise BundleError(str(error).replace(str(spool), file_name)) from error


def back_up(records: Records, file: IO[bytes]) -> str | None:
    if records.rules.lost:
        raise FacelatchError("the access rules are damaged, so there is nothing to back up.")
    records.scribe.flush()
    with ExitStack() as stack:
        lacking = None
        with records.bundle_lock:
            rules, path = records.rules, records.places.bundle
            if path.exists() and not records.bundles.is_sound():
                lacking = "the installed bundle is damaged. Install one again."
            bundle = stack.enter_context(path.open("rb")) if path.exists() and not lacking else None
        # With no lock held: the client may be slow to read.
        return write_backup(file, rules, bundle, records.places, records.journal) or lacking


def restore(records: Records, file: IO[bytes], *, confirmed: bool) -> Restored:
    with (
        spooled(records, file, _MAX_BACKUP_BYTES) as spool,
        open_backup(spool) as backup,
        scratch_file(records.places.state) as bundle,
        records.bundle_lock,
    ):
        faces = records.bundles.people()
        if backup.has_bundle:
            backup.copy_bundle(bundle)
            manifest = read_manifest(bundle)
            records.bundles.check(manifest)
            faces = manifest.people

        def merged(rules: Rules) -> Rules:
            return with_backup(rules, backup.rules)

        rules = merged(records.rules)
        if faces is not None:
            pictured = albums_of(records.places, rules.people).keys() | backup.pictured
            rules = with_bundle(rules, {*faces, *pictured})
        if confirmed:
            if faces is None:
                records.change(merged)
            with backup.restoring_albums(records.places, rules):
                if faces is not None:
                    _swap_in(
                        records, bundle if backup.has_bundle else records.places.bundle, merged
                    )
            records.scribe.flush()
            backup.restore_journal(records.journal, records.rules)
        people = listings(records, rules, rules.people)
        mode = Mode.LOCKDOWN if rules.lockdown else Mode.NORMAL
        return Restored(people, mode, described(rules.hold_schedule), backup.settings)


def _swap_in(records: Records, source: Path, edit: Callable[[Rules], Rules]) -> None:
    """The rules go first: cut short in between, the door knows fewer faces, never more."""
    with records.bundles.fitted(source, edit(records.rules)) as (draft, outcome):
        records.change(lambda rules: with_bundle(edit(rules), outcome.people))
        records.bundles.swap_in(draft)
    records.link.reload()


@contextmanager
def spooled(records: Records, file: IO[bytes], limit: int) -> Iterator[Path]:
    with scratch_file(records.places.state) as spool:
        with spool.open("wb") as copy:
            while chunk := file.read(1 << 20):
                if copy.write(chunk) and copy.tell() > limit:
                    raise FacelatchError(f"that file is past the limit of {limit >> 20:,} MB.")
        yield spool
