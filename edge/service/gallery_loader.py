"""Joining the installed model with the store's templates, for the processes that load numpy."""

from pathlib import Path

from edge.recognition.bundle.archive import model_tag, read_manifest
from edge.recognition.bundle.contents import Bundle, load_bundle
from edge.recognition.enrolment.household import pack_templates, with_templates
from edge.store.migration import face_in_bundle
from edge.store.portraits import PortraitStore
from edge.store.templates import TemplateStore, damaged_templates


def load_gallery(path: Path) -> Bundle:
    """The bundle at `path`, with every template that is stored beside it. Its `people` are face
    ids, so that is what verdicts name."""
    while True:
        model = model_tag(read_manifest(path))
        bundle, store = load_bundle(path), TemplateStore(path.parent)
        stored = dict(store.vectors(model))
        if model == model_tag(read_manifest(path)):  # or another was installed meanwhile
            break
    with_portraits = PortraitStore(path.parent).face_ids()
    own = zip(bundle.manifest.people, pack_templates(bundle.matcher.templates), strict=True)
    vectors = {face_in_bundle(label, with_portraits).id: vector for label, vector in own}
    for face_id, vector in stored.items():
        if vector is None:
            raise damaged_templates(store.path)
        vectors[face_id] = vector
    return with_templates(bundle, vectors)
