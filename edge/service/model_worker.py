"""The child process that carries out one of the jobs in `model_change`."""

import dataclasses
import math
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from edge.recognition.bundle.archive import model_tag, read_manifest
from edge.recognition.bundle.comparison import TemplateComparison
from edge.recognition.bundle.contents import Bundle, load_bundle, save_bundle
from edge.recognition.enrolment.household import pack_templates, templates_of
from edge.recognition.enrolment.newcomers import measure_portraits
from edge.recognition.visit.judge import Judge
from edge.service.face_jobs import MODEL_FILE
from edge.service.model_change import Compare, Source, Tighten, checks_less
from edge.store.portraits import Portraits, PortraitStore, read_portraits
from edge.store.templates import TemplateStore
from edge.system.errors import BundleError, FacelatchError
from edge.system.processes import serve_one
from edge.system.settings.faces import FacePolicy, Liveness


class _Faces:
    """One side of a comparison."""

    def __init__(self, source: Source) -> None:
        self.bundle = bundle = load_bundle(source.bundle)
        self.encoder = bundle.matcher.encoder
        self._source = source
        self._labels = {face: label for label, face in source.labels.items()}
        self.templates = _stored(source, model_tag(read_manifest(source.bundle)))
        own = zip(bundle.manifest.people, pack_templates(bundle.matcher.templates), strict=True)
        self.templates |= {source.labels[k]: vector for k, vector in own if k in source.labels}

    def portraits(self, face_id: str) -> Portraits:
        for folder in self._source.stores:
            with suppress(FacelatchError, OSError):
                return read_portraits(PortraitStore(folder).path(face_id))
        return self.bundle.portraits.get(self._labels.get(face_id, ""), [])

    def shows(self, face_id: str, portraits: Portraits) -> bool | None:
        """Whether its template for this face is of the person in these portraits."""
        if face_id in self.templates and portraits:
            files = measure_portraits(self._judge, portraits)
            for made in pack_templates(templates_of([files] if files else [], self.encoder)):
                return self._with_itself.agree(self.templates[face_id], made)
        return None

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.bundle, FacePolicy(liveness=Liveness.OFF))

    @cached_property
    def _with_itself(self) -> TemplateComparison:
        return TemplateComparison(self.encoder, self.encoder)


def carry_out(job: Compare | Tighten) -> object:
    if isinstance(job, Compare):
        return _compare(job)
    _tighten(job)
    return None


def _compare(job: Compare) -> dict[str, bool | None]:
    new = _Faces(job.offered)
    offered = {ours: theirs for ours, theirs in job.face_ids.items() if theirs in new.templates}
    try:
        old = _Faces(job.installed)
    except BundleError:  # without their model, templates can only be found identical
        stored = _stored(job.installed, None)
        return {
            k: stored.get(k, b"").endswith(new.templates[v]) or None for k, v in offered.items()
        }
    comparison = TemplateComparison.between(old.encoder, new.encoder)
    same_features = _features(old.bundle) == _features(new.bundle)

    def agree(ours: str, theirs: str) -> bool | None:
        if comparison and ours in old.templates:
            agrees = comparison.agree(old.templates[ours], new.templates[theirs])
            if agrees or same_features:
                return agrees
        by_old_portraits = new.shows(theirs, old.portraits(ours))
        if by_old_portraits is None:
            return old.shows(ours, new.portraits(theirs))
        return by_old_portraits

    return {ours: agree(ours, theirs) for ours, theirs in offered.items()}


def _features(bundle: Bundle) -> object:
    return bundle.manifest.front_end, bundle.networks.verifier


def _stored(source: Source, model: str | None) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for folder in source.stores:
        with suppress(BundleError):
            found.update((face, v) for face, v in TemplateStore(folder).vectors(model) if v)
    return found


def _tighten(job: Tighten) -> None:
    path, store = job.folder / MODEL_FILE, TemplateStore(job.folder)
    draft, old = load_bundle(path), read_manifest(job.installed)
    manifest, networks, tag = draft.manifest, draft.networks, model_tag(read_manifest(path))
    if checks_less(manifest.liveness, old.liveness):
        manifest = replace(manifest, liveness=old.liveness)
        if old.liveness.needs_network and networks.liveness is None:
            networks = networks._replace(liveness=_texture_network(job.installed))
    if (excess := manifest.stranger_rate / old.stranger_rate) > 1:
        threshold = manifest.threshold + math.log10(excess)
        manifest = replace(manifest, stranger_rate=old.stranger_rate, threshold=threshold)
    save_bundle(dataclasses.replace(draft, manifest=manifest, networks=networks), path)
    if (new_tag := model_tag(read_manifest(path))) != tag:
        owners = store.owners(tag)
        store.add(new_tag, [(face, owners[face], v) for face, v in store.vectors(tag) if v])
        store.keep_only(new_tag, owners)


def _texture_network(installed: Path) -> bytes | None:
    try:
        return load_bundle(installed).networks.liveness
    except BundleError as error:
        raise BundleError(
            "the new model lacks the texture check, and the installed one is too damaged to lend "
            "it. Train with --liveness both, or approve the weaker check as a widening."
        ) from error


if __name__ == "__main__":
    serve_one(Compare | Tighten, carry_out)
