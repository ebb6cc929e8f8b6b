"""Making a backup and restoring one. The client encrypts, so the door never sees a passphrase."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from edge.domain.changes import ChangeRecord, erased
from edge.domain.errors import KeptAtHubError
from edge.domain.imports.backup import is_news, propose_backup
from edge.domain.names import FORGOTTEN
from edge.domain.rules import Mode, Rules
from edge.recognition.bundle.archive import read_manifest
from edge.service import imports
from edge.service.context import Caller, Context
from edge.service.gallery import face_ids_by_label
from edge.service.listings import described, everyone
from edge.service.messages.imports import Restore, Restored, WriteBackup
from edge.service.model_change import Source, model_change
from edge.store import templates
from edge.store.backup import (
    BUNDLE,
    SETTINGS,
    Backup,
    check_backup_start,
    open_backup,
    write_backup,
)
from edge.store.entries import Entry, blanked
from edge.store.portraits import portrait_file
from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.settings import protected_settings
from edge.system.clock import system_time_zone
from edge.system.collector import bulk_work
from edge.system.errors import FacelatchError
from edge.system.files import exists
from edge.system.private import scratch_folder, spooled
from edge.system.settings.config import SiteConfig, parse_toml

_MAX_BYTES = 16 << 30


def back_up(door: Context, caller: Caller, request: WriteBackup) -> str | None:
    if door.rules.lost:
        raise FacelatchError("the access rules are damaged, so there is nothing to back up.")
    door.writer.flush()
    gallery, lacking = door.gallery, None
    with ExitStack() as stack:
        with gallery.lock:
            # With no accounts, a restore cannot bring back an administrator or a token.
            zone = door.time_zone or system_time_zone()
            rules = replace(door.rules, accounts={}, time_zone=zone)
            paths = {SETTINGS: door.places.config}
            if lacks_key := FolderCipher(door.places.state).lacks_key:
                lacking = "faces, pictures and passwords are encrypted, and the key is missing."
            elif gallery.has_sound_model() and gallery.templates.is_sound():
                paths |= {BUNDLE: door.places.bundle, templates.FILE: gallery.templates.path}
            elif exists(door.places.bundle):
                lacking = "the installed bundle is damaged. Install one again."
            files: dict[str, IO[bytes] | Path] = {
                name: stack.enter_context(path.open("rb"))
                for name, path in paths.items()
                if exists(path)
            }
            for face_id in gallery.portraits.face_ids():
                if rules.people.holder(face_id) and not lacks_key:
                    files[portrait_file(face_id)] = gallery.portraits.path(face_id)
        # With no lock held: the client may be slow to read.
        changes = (
            change
            for batch in door.live.every_change()
            for change in erased(batch, rules.forgotten)
            if change.id <= rules.generation
        )
        lacking = write_backup(caller.file, rules, changes, files, door.journal) or lacking
    door.note(caller.actor, "backup made")
    return lacking


def restore(door: Context, caller: Caller, request: Restore) -> Restored:
    if door.rules.membership:
        raise KeptAtHubError
    with bulk_work() as spent:
        return _restore(door, caller, request, spent)


def _restore(door: Context, caller: Caller, request: Restore, spent: list[object]) -> Restored:
    with (
        spooled(caller.file, door.places.state, _MAX_BYTES, check_backup_start) as spool,
        open_backup(spool) as backup,
        scratch_folder(door.places.state) as unpacked,
        door.gallery.lock,
    ):
        source, stored = _as_import(door, backup, unpacked)
        source.log = lambda outcome: _changes(door, backup, stored, outcome, spent)
        spent += stored.people.values()
        if request.preview:
            rules, review = imports.preview(door, source, request.approval)
        else:
            review, rules = (
                imports.take_in(door, caller.actor, source, request.approval),
                door.rules,
            )
            door.writer.flush()
            door.journal.merge_restored(_entries(backup, stored, rules), for_hub=bool(rules.hub))
            door.site.journal_ends.clear()
            door.eraser.erase()
        settings = backup.settings
    zone = door.config.site.time_zone or rules.time_zone or system_time_zone()
    return Restored(
        people=everyone(door, rules),
        review=review,
        mode=Mode.LOCKDOWN if rules.lockdown else Mode.NORMAL,
        hold_schedule=described(rules.hold_schedule),
        time_zone=zone,
        backup_time_zone=stored.time_zone,
        settings=settings and protected_settings(settings, FolderCipher(door.places.state)),
    )


def _as_import(door: Context, backup: Backup, unpacked: Path) -> tuple[imports.Import, Rules]:
    labels: dict[str, str] = {}
    if bundle := backup.extract(BUNDLE, unpacked):
        door.gallery.check(manifest := read_manifest(bundle))
        labels = face_ids_by_label(manifest.people, backup.with_portraits)
    stored = backup.rules(labels if bundle else None)
    is_older = stored.generation > 0 and not is_news(door.rules, stored)
    keeps_faces = is_older and door.gallery.has_sound_model() and door.gallery.templates.is_sound()
    with_portraits = backup.with_portraits
    if keeps_faces:  # a folder may since have been trained on someone else, under the same face id
        with_portraits = with_portraits - _trained_face_ids(door.rules)
    else:
        backup.extract(templates.FILE, unpacked)
    brings_model = None if keeps_faces else bundle
    if keeps_faces or (bundle is None and door.gallery.has_sound_model()):
        bundle = door.places.bundle
        labels = face_ids_by_label(door.gallery.labels() or (), door.gallery.portraits.face_ids())
    stored = replace(stored, time_zone=_time_zone(stored, backup))
    # The zone in the door's own door.toml stands.
    keeps_zone = door.config.site.time_zone or stored.time_zone == (
        door.time_zone or system_time_zone()
    )
    offered = replace(stored, time_zone=None) if keeps_zone else stored
    source = imports.Import(
        "backup restored",
        lambda rules, has_template: propose_backup(rules, offered, has_template),
        bundle,
        labels,
        [unpacked],
        with_portraits,
        lambda face_id, folder: backup.extract(portrait_file(face_id), folder),
    )
    if brings_model:
        source.model = model_change(door, Source(brings_model, labels, [unpacked]), stored)
    return source, stored


def _trained_face_ids(rules: Rules) -> set[str]:
    faces = filter(None, (person.face for person in rules.people.values()))
    return {face.id for face in faces if face.label is not None}


def _time_zone(stored: Rules, backup: Backup) -> str | None:
    """If this system knows it. A backup of version 1 has it only in its door.toml."""
    with suppress(ValueError, KeyError, TypeError):
        zone = stored.time_zone
        if zone is None and (settings := backup.settings):
            zone = parse_toml(settings.decode("utf-8-sig"))["site"]["time_zone"]
        return SiteConfig(zone).time_zone
    return None


def _gone(stored: Rules, rules: Rules) -> frozenset[str]:
    """The forgotten. One who is known only by name had another id in the backup."""
    left_out = {each for each in stored.people if each not in rules.people} - rules.removed
    return rules.forgotten | left_out


def _changes(
    door: Context, backup: Backup, stored: Rules, outcome: Rules, spent: list[object]
) -> list[ChangeRecord]:
    """Those of the backup's log that the door's own lacks."""

    def key(change: ChangeRecord) -> str:  # a restored record has a new id
        return f"{change.door} {change.time} {change.person_id} {change.group_id}"

    if not is_news(door.rules, stored):
        return []
    known = {key(change) for batch in door.live.every_change() for change in batch}
    log = list(backup.changes())
    spent += log
    return [change for change in erased(log, _gone(stored, outcome)) if key(change) not in known]


def _entries(backup: Backup, stored: Rules, rules: Rules) -> Iterator[Entry]:
    """Less whoever has been forgotten since."""
    # Someone who was added after the backup may be in it as a stranger. Their template is gone,
    # so no snapshot can be cleared by comparison.
    anyone_erased = bool(rules.forgotten - stored.forgotten or stored.erasing)
    gone = _gone(stored, rules)
    for entry in (blanked(each, gone) for each in backup.entries()):
        may_show_them = entry.person == FORGOTTEN or (anyone_erased and entry.person is None)
        yield replace(entry, picture=None) if may_show_them else entry
