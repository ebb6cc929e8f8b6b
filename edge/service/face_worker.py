"""The child process that carries out one of `face_jobs`."""

import shutil
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from edge.domain.invitations import MOST_PHOTOS
from edge.recognition.bundle.archive import damaged, model_tag, read_manifest
from edge.recognition.bundle.contents import Bundle, load_bundle, save_bundle
from edge.recognition.enrolment.household import pack_templates, templates_of, with_templates
from edge.recognition.enrolment.newcomers import (
    choose_portraits,
    is_photo,
    lookalikes,
    measure_portraits,
)
from edge.recognition.screening import could_show
from edge.recognition.visit.judge import Judge
from edge.service import face_jobs as jobs
from edge.service import teaching_worker as teaching
from edge.service.gallery_loader import load_gallery
from edge.store.portraits import (
    Portraits,
    PortraitStore,
    portrait_file,
    read_portraits,
    read_taught,
)
from edge.store.templates import TemplateStore
from edge.system.errors import BundleError, FacelatchError
from edge.system.private import scratch_file
from edge.system.processes import serve_one
from edge.system.settings.faces import FacePolicy, Liveness


def carry_out(job: jobs.FaceJob) -> object:
    match job:
        case jobs.Rebuild():
            return _rebuild(job)
        case jobs.Enrol():
            return _enrol(job)
        case jobs.Choose():
            return _choose(job)
        case jobs.Teach():
            return teaching.teach(job, _unpacked(job.upload, job.folder) if job.upload else ())
        case jobs.UndoTeaching():
            teaching.undo(job)
            return True
        case jobs.Screen():
            return _screen(job)


def _rebuild(job: jobs.Rebuild) -> list[str]:
    bundle = load_bundle(job.bundle)
    judge = Judge(bundle, job.policy)
    try:
        judge.rehearse()
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise damaged(job.bundle, f"its networks do not run ({error})") from error
    vectors = _stored(job, judge)
    own = zip(bundle.manifest.people, pack_templates(bundle.matcher.templates), strict=True)
    vectors.update((job.labels[label], vector) for label, vector in own if label in job.labels)
    taught = {each.face.id for each in job.taught}
    for face in job.portraits.keys() - taught:
        with suppress(FacelatchError):  # one damaged file must not keep every bundle out
            vectors.update(_template(judge, face, read_portraits(job.portraits[face])))
    for label, portraits in bundle.portraits.items():
        if label in job.labels and job.labels[label] not in taught:
            PortraitStore(job.folder).write(job.labels[label], portraits)
    for each in job.taught:
        with suppress(FacelatchError):
            vectors.update(_taught_again(job, judge, each, bundle.portraits, vectors))
    _save(job, bundle, {face: vectors[face] for face in job.owners if face in vectors})
    return [face for face in job.owners if face in vectors]


def _stored(job: jobs.Rebuild, judge: Judge) -> dict[str, bytes]:
    """By face id. A taught face also gives the template that it had under its untaught id."""
    model = model_tag(read_manifest(job.bundle))
    vectors: dict[str, bytes] = {}
    untaught: dict[str, bytes] = {}
    for store in map(TemplateStore, job.stores):
        with suppress(BundleError):
            vectors.update((face, vector) for face, vector in store.vectors(model) if vector)
        for face, owner in store.owners(model).items():
            if owner.untaught_id and face in vectors:
                untaught[owner.untaught_id] = teaching.untaught_part(judge, vectors[face])
    return untaught | vectors


def _taught_again(
    job: jobs.Rebuild,
    judge: Judge,
    taught: jobs.TaughtFace,
    trained_with: Mapping[str, Portraits],
    vectors: Mapping[str, bytes],
) -> dict[str, bytes]:
    """Empty if it has no untaught template under this model, and none can be made."""
    face = taught.face
    enrolled, pictures = read_taught(taught.portraits, face)
    if taught.portraits.name != portrait_file(face.id):  # another training's
        enrolled = []
    enrolled = trained_with.get(face.label or "", enrolled)
    teaching.write_portraits(job.folder, face, enrolled, pictures)
    vector = vectors.get(face.id) or vectors.get(face.origin)
    if not (vector := vector or _template(judge, face.id, enrolled).get(face.id)):
        return {}
    untaught = teaching.untaught_part(judge, vector)
    return {face.id: teaching.taught_vector(judge, face, untaught, pictures)}


def _save(job: jobs.Rebuild, bundle: Bundle, vectors: dict[str, bytes]) -> None:
    model = job.folder / jobs.MODEL_FILE
    save_bundle(with_templates(bundle, {}), model)
    templates = ((face, job.owners[face], vector) for face, vector in vectors.items())
    TemplateStore(job.folder).add(model_tag(read_manifest(model)), templates)


def _choose(job: jobs.Choose) -> jobs.Chosen:
    """Still photos only: a video decoder follows what a file tells it to open."""
    judge = Judge(load_bundle(job.bundle), job.policy)
    others: dict[str, str] = {}

    def photos() -> Iterator[tuple[str, Path]]:
        for count, (label, path) in enumerate(_unpacked(job.upload, job.folder)):
            if count >= MOST_PHOTOS:
                raise FacelatchError(f"send at most {MOST_PHOTOS} photos.")
            if is_photo(path):
                yield label, path
            else:
                others[label] = "not a photo"

    portraits, left_out = choose_portraits(judge, photos())
    return jobs.Chosen([file[:1] for file in portraits], others | left_out)


def _enrol(job: jobs.Enrol) -> jobs.Enrolment:
    judge = Judge(load_gallery(job.bundle), job.policy)
    portraits, left_out = job.portraits, dict[str, str]()
    if job.upload:
        portraits, left_out = choose_portraits(judge, _unpacked(job.upload, job.folder))
    files = measure_portraits(judge, portraits)
    alike = lookalikes(judge, files)
    PortraitStore(job.folder).write(job.face_id, portraits)
    templates = _template(judge, job.face_id, portraits).items()
    TemplateStore(job.folder).add(
        model_tag(read_manifest(job.bundle)), ((f, job.owner, vector) for f, vector in templates)
    )
    return jobs.Enrolment(
        portraits=sum(len(file.maps) for file in files),
        left_out=left_out,
        resembles=[face for face in alike if face != job.replaces],
        differs=bool(files) and job.replaces in judge.manifest.people and job.replaces not in alike,
    )


def _screen(job: jobs.Screen) -> list[int]:
    judge = Judge(load_gallery(job.bundle), FacePolicy(liveness=Liveness.OFF))
    if not set(job.face_ids) <= set(judge.manifest.people):
        return []  # with no template to compare, any snapshot may be theirs
    return [
        place
        for place, jpeg in enumerate(job.snapshots)
        if time.monotonic() < job.deadline and could_show(judge, jpeg).isdisjoint(job.face_ids)
    ]


def _template(judge: Judge, face_id: str, portraits: Portraits) -> dict[str, bytes]:
    """Empty if none of them can be measured."""
    files = measure_portraits(judge, portraits)
    templates = templates_of([files] if files else [], judge.matcher.encoder)
    return dict(zip([face_id], pack_templates(templates), strict=False))


def _unpacked(upload: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    """Each file under its own label, and on the disk only while it is read."""
    if not zipfile.is_zipfile(upload):
        raise FacelatchError("that is no zip file. Send the photos in one.")
    with zipfile.ZipFile(upload) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        size = sum(entry.file_size for entry in entries)
        if len(entries) > jobs.MAX_UPLOADED_FILES or size > jobs.MAX_UPLOADED_BYTES:
            raise FacelatchError(
                f"give at most {jobs.MAX_UPLOADED_FILES} files, of "
                f"{jobs.MAX_UPLOADED_BYTES >> 20} MB in all."
            )
        for entry in entries:
            with scratch_file(folder) as path:
                with archive.open(entry) as packed, path.open("wb") as file:
                    shutil.copyfileobj(packed, file)
                yield entry.filename, path


if __name__ == "__main__":
    serve_one(jobs.FaceJob, carry_out)
