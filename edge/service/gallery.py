"""The gallery: the installed model, with the templates and portraits of everyone's faces."""

import threading
import time
from collections.abc import Callable, Collection, Container, Sequence
from contextlib import suppress
from pathlib import Path

from edge.domain.names import id_from_name
from edge.domain.rules import Rules
from edge.recognition.bundle.archive import Manifest, check_archive, model_tag, read_manifest
from edge.service.face_jobs import MODEL_FILE, WORKER, Enrol, Enrolment, Rebuild, Screen
from edge.store.migration import face_in_bundle
from edge.store.portraits import PortraitStore
from edge.store.templates import DamagedTemplatesError, FaceOwner, TemplateStore
from edge.system import processes
from edge.system.errors import BundleError, FacelatchError
from edge.system.places import Places
from edge.system.private import move_durably, scratch_folder, shred, shredding
from edge.system.settings.faces import FacePolicy

SCREENING_SECONDS = 15.0  # whoever asked to forget waits 30 s for the answer
_JOB_SECONDS = 900
_GRACE_SECONDS = 5


class Gallery:
    def __init__(self, places: Places, policy: FacePolicy) -> None:
        self._places = places
        self._policy = policy
        self.templates = TemplateStore(places.state)
        self.portraits = PortraitStore(places.state)
        self.lock = threading.RLock()
        """For slow work on faces. A revocation never waits for it."""
        self.check: Callable[[Manifest], None] = lambda manifest: None
        """Raises unless this door may run on such a bundle."""
        self.on_change: Callable[[], None] = lambda: None

    def manifest(self) -> Manifest | None:
        with suppress(BundleError):
            return read_manifest(self._places.bundle)
        return None

    def labels(self) -> Sequence[str] | None:
        """The people whom an earlier release has left inside the installed bundle."""
        return manifest.people if (manifest := self.manifest()) else None

    def has_sound_model(self) -> bool:
        with suppress(BundleError):
            check_archive(self._places.bundle)
            return True
        return False

    def owners(self) -> dict[str, FaceOwner]:
        """Of each face that has a template, by its id."""
        manifest, with_portraits = self.manifest(), self.portraits.face_ids()
        owners = self.templates.owners(model_tag(manifest) if manifest else None)
        for label in manifest.people if manifest else ():
            face = face_in_bundle(label, with_portraits)
            owners[face.id] = FaceOwner(id_from_name(label), label, face.label)
        return owners

    def rebuild(
        self,
        bundle: Path,
        folder: Path,
        rules: Rules,
        labels: dict[str, str],
        portraits: dict[str, Path],
        stores: Sequence[Path] = (),
    ) -> set[str]:
        """Draft a model, and templates for the faces in `rules`. Returns the ids that have one."""
        owners = {
            person.face.id: FaceOwner(person.id, person.name, person.face.label)
            for person in rules.people.values()
            if person.face
        }
        sources = [self._places.state, *stores]
        job = Rebuild(bundle, self._policy, folder, owners, portraits, labels, sources)
        return set(processes.call(WORKER, job, list[str], _JOB_SECONDS))

    def enrol(
        self, upload: Path, folder: Path, face_id: str, owner: FaceOwner, replaces: str | None
    ) -> Enrolment:
        """Draft one face's template and portraits."""
        job = Enrol(self._places.bundle, self._policy, folder, upload, face_id, owner, replaces)
        return processes.call(WORKER, job, Enrolment, _JOB_SECONDS)

    def showing_others(self, snapshots: list[bytes], face_ids: Collection[str]) -> set[bytes]:
        """Those that clearly show none of these faces. One that is not reached in time is not."""
        deadline = time.monotonic() + SCREENING_SECONDS
        job = Screen(self._places.bundle, list(face_ids), snapshots, deadline)
        with suppress(FacelatchError, OSError):
            places = processes.call(WORKER, job, list[int], SCREENING_SECONDS + _GRACE_SECONDS)
            return {snapshots[place] for place in places}
        return set()

    def add_faces(self, folder: Path) -> None:
        """From a draft. None of them counts until the rules hold it."""
        if (templates := TemplateStore(folder)).path.exists():
            self.templates.add_from(templates)
        for face_id in (portraits := PortraitStore(folder)).face_ids():
            with shredding(kept := self.portraits.path(face_id)):
                move_durably(portraits.path(face_id), kept)

    def swap_model(self, folder: Path) -> None:
        with shredding(self._places.bundle):
            move_durably(folder / MODEL_FILE, self._places.bundle)

    def prune(self, rules: Rules) -> None:
        """Delete the faces that `rules` do not hold, and every other model's templates."""
        wanted = {person.face.id for person in rules.people.values() if person.face}
        labels = face_ids_by_label(self.labels() or (), self.portraits.face_ids())
        if not wanted.issuperset(labels.values()):
            with scratch_folder(self._places.state) as folder:
                self.rebuild(self._places.bundle, folder, rules, labels, {})
                self.add_faces(folder)
                self.swap_model(folder)
            self.on_change()
        for face_id in self.portraits.face_ids() - wanted:
            shred(self.portraits.path(face_id))
        manifest = self.manifest()
        if self.templates.keep_only(model_tag(manifest) if manifest else None, wanted):
            self.on_change()

    def erase(self, rules: Rules) -> None:
        """As `prune`, and leave no trace. A damaged file goes too: its templates may be whole."""
        if self.labels() != () and not self.has_sound_model():
            shred(self._places.bundle)
            self.on_change()
        try:
            self.prune(rules)
            self.templates.scrub()
        except DamagedTemplatesError:
            self.templates.discard()
            self.on_change()


def face_ids_by_label(labels: Sequence[str], with_portraits: Container[str]) -> dict[str, str]:
    """For a bundle that an earlier release had installed."""
    return {label: face_in_bundle(label, with_portraits).id for label in labels}
