"""The gallery: the installed model, with the templates and portraits of everyone's faces."""

import threading
import time
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from edge.domain.credentials import Face
from edge.domain.names import id_from_name
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.domain.teaching import with_taught
from edge.recognition.bundle.archive import Manifest, check_archive, model_tag, read_manifest
from edge.service import face_jobs as jobs
from edge.service.face_jobs import MODEL_FILE, WORKER
from edge.service.held_pictures import RefusalPortraits, VisitorPictures
from edge.store.invitations import InvitationStore
from edge.store.migration import face_in_bundle
from edge.store.portraits import Portraits, PortraitStore
from edge.store.templates import DamagedTemplatesError, FaceOwner, TemplateStore
from edge.system import processes
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import BundleError, FacelatchError
from edge.system.files import exists
from edge.system.places import Places
from edge.system.private import scratch_folder, shred
from edge.system.settings.faces import FacePolicy

SCREENING_SECONDS = 15.0  # whoever asked to forget waits 30 s for the answer
_JOB_SECONDS = 900
_GUEST_SECONDS = 120
_GRACE_SECONDS = 5


class Gallery:
    def __init__(self, places: Places, policy: FacePolicy) -> None:
        self._places = places
        self._policy = policy
        self.templates = TemplateStore(places.state)
        self.portraits = PortraitStore(places.state)
        self.refusals = RefusalPortraits()
        self.visitors = VisitorPictures()
        self.invitations = InvitationStore(places.state)
        """With the faces that wait for approval, which have no template yet."""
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
        owners = {p.face.id: _owner(p, p.face) for p in rules.people.values() if p.face}
        taught = list(self._taught_faces(rules, folder))
        sources = [self._places.state, *stores]
        job = jobs.Rebuild(bundle, self._policy, folder, owners, portraits, labels, sources, taught)
        return set(processes.call(WORKER, job, list[str], _JOB_SECONDS))

    def choose(self, upload: Path, folder: Path) -> jobs.Chosen:
        job = jobs.Choose(self._places.bundle, self._policy, folder, upload)
        return processes.call(WORKER, job, jobs.Chosen, _GUEST_SECONDS)

    def enrol(
        self, pictures: Path | Portraits, folder: Path, face_id: str, person: Person
    ) -> jobs.Enrolment:
        """Draft a new face's template and portraits, from a zip of photos or from portraits."""
        upload, portraits = (pictures, []) if isinstance(pictures, Path) else (None, pictures)
        owner, replaces = _owner(person, Face(face_id)), person.face.id if person.face else None
        job = jobs.Enrol(
            self._places.bundle, self._policy, folder, upload, portraits, face_id, owner, replaces
        )
        return processes.call(WORKER, job, jobs.Enrolment, _JOB_SECONDS)

    def teach(
        self, person: Person, face: Face, offer: jobs.Offer, upload: Path | None, folder: Path
    ) -> jobs.Lesson:
        subject = _owner(person, face), face, self.portraits.path(face.id)
        job = jobs.Teach(self._places.bundle, self._policy, folder, *subject, offer, upload)
        return processes.call(WORKER, job, jobs.Lesson, _JOB_SECONDS)

    def undo_teaching(self, person: Person, face: Face, before: Face, folder: Path) -> None:
        subject = _owner(person, face), face, self.portraits.path(face.id)
        job = jobs.UndoTeaching(self._places.bundle, self._policy, folder, *subject, before)
        processes.call(WORKER, job, bool, _JOB_SECONDS)

    def showing_others(self, snapshots: list[bytes], face_ids: Collection[str]) -> set[bytes]:
        """Those that clearly show none of these faces. One that is not reached in time is not."""
        deadline = time.monotonic() + SCREENING_SECONDS
        job = jobs.Screen(self._places.bundle, list(face_ids), snapshots, deadline)
        with suppress(FacelatchError, OSError):
            places = processes.call(WORKER, job, list[int], SCREENING_SECONDS + _GRACE_SECONDS)
            return {snapshots[place] for place in places}
        return set()

    def add_faces(self, folder: Path) -> None:
        """From a draft. None of them counts until the rules hold it."""
        (cipher := FolderCipher(self._places.state)).require_key()
        if exists((templates := TemplateStore(folder)).path):
            self.templates.add_from(templates)
        for face_id in (portraits := PortraitStore(folder)).face_ids():
            cipher.move_in(draft := portraits.path(face_id), draft.name)

    def swap_model(self, folder: Path) -> None:
        cipher = FolderCipher(self._places.state)
        cipher.move_in(folder / MODEL_FILE, self._places.bundle.name, is_secret=False)

    def empty_bundle(self, rules: Rules) -> None:
        """Move into the store any templates that an earlier release has left in the bundle."""
        if labels := face_ids_by_label(self.labels() or (), self.portraits.face_ids()):
            with scratch_folder(self._places.state) as folder:
                self.rebuild(self._places.bundle, folder, rules, labels, {})
                self.add_faces(folder)
                self.swap_model(folder)
            self.on_change()

    def prune(self, rules: Rules) -> None:
        """Delete the faces that `rules` do not hold, and every other model's templates."""
        wanted = {person.face.id for person in rules.people.values() if person.face}
        labels = face_ids_by_label(self.labels() or (), self.portraits.face_ids())
        if not wanted.issuperset(labels.values()):
            self.empty_bundle(rules)
        for face_id in self.portraits.face_ids() - wanted:
            shred(self.portraits.path(face_id))
        manifest = self.manifest()
        if self.templates.keep_only(model_tag(manifest) if manifest else None, wanted):
            self.on_change()

    def discard_damaged_bundle(self) -> None:
        """Unless it is known to hold no one. It is of no use, and its templates may be whole."""
        if self.labels() != () and not self.has_sound_model():
            shred(self._places.bundle)
            self.on_change()

    def erase(self, rules: Rules) -> None:
        """As `prune`, and leave no trace. A damaged file goes too: its templates may be whole."""
        self.invitations.erase(rules.erasing)
        self.discard_damaged_bundle()
        try:
            self.prune(rules)
            self.templates.scrub()
        except DamagedTemplatesError:
            self.templates.discard()
            self.on_change()

    def _taught_faces(self, rules: Rules, draft: Path) -> Iterator[jobs.TaughtFace]:
        """A face that is trained under another label has a new id, and its old one's pictures."""
        taught = {p.id: p.face for p in rules.people.values() if p.face and p.face.taught}
        earlier = {
            owner.person_id: self.portraits.path(face_id)
            for face_id, owner in (self.templates.owners(None) if taught else {}).items()
            if owner.untaught_id and (face := taught.get(owner.person_id))
            if with_taught(Face(owner.untaught_id), face.taught).id == face_id
        }
        for person_id, face in taught.items():
            own = self.portraits.path(face.id)
            paths = own, PortraitStore(draft).path(face.id), earlier.get(person_id, own)
            yield jobs.TaughtFace(face, next(filter(Path.exists, paths), own))


def _owner(person: Person, face: Face) -> FaceOwner:
    return FaceOwner(person.id, person.name, face.label, face.untaught_id)


def face_ids_by_label(labels: Sequence[str], with_portraits: Container[str]) -> dict[str, str]:
    """For a bundle that an earlier release had installed."""
    return {label: face_in_bundle(label, with_portraits).id for label in labels}
