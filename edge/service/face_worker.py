"""The child process that carries out one of `face_jobs`."""

import shutil
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edge.recognition.bundle.archive import damaged, model_tag, read_manifest
from edge.recognition.bundle.contents import Bundle, load_bundle, save_bundle
from edge.recognition.enrolment.household import pack_templates, templates_of, with_templates
from edge.recognition.enrolment.newcomers import choose_portraits, lookalikes, measure_portraits
from edge.recognition.screening import could_show
from edge.recognition.visit.judge import Judge
from edge.service import face_jobs as jobs
from edge.service.gallery_loader import load_gallery
from edge.store.portraits import Portraits, PortraitStore, read_portraits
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
        case jobs.Screen():
            return _screen(job)


def _rebuild(job: jobs.Rebuild) -> list[str]:
    bundle = load_bundle(job.bundle)
    judge = Judge(bundle, job.policy)
    try:
        judge.rehearse()
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise damaged(job.bundle, f"its networks do not run ({error})") from error
    vectors: dict[str, bytes] = {}
    for folder in job.stores:
        with suppress(BundleError):
            stored = TemplateStore(folder).vectors(model_tag(read_manifest(job.bundle)))
            vectors.update((face, vector) for face, vector in stored if vector)
    own = zip(bundle.manifest.people, pack_templates(bundle.matcher.templates), strict=True)
    vectors.update((job.labels[label], vector) for label, vector in own if label in job.labels)
    for face, path in job.portraits.items():
        with suppress(FacelatchError):  # one damaged file must not keep every bundle out
            vectors.update(_template(judge, face, read_portraits(path)))
    for label, portraits in bundle.portraits.items():
        if label in job.labels:
            PortraitStore(job.folder).write(job.labels[label], portraits)
    _save(job, bundle, {face: vectors[face] for face in job.owners if face in vectors})
    return [face for face in job.owners if face in vectors]


def _save(job: jobs.Rebuild, bundle: Bundle, vectors: dict[str, bytes]) -> None:
    model = job.folder / jobs.MODEL_FILE
    save_bundle(with_templates(bundle, {}), model)
    templates = ((face, job.owners[face], vector) for face, vector in vectors.items())
    TemplateStore(job.folder).add(model_tag(read_manifest(model)), templates)


def _enrol(job: jobs.Enrol) -> jobs.Enrolment:
    judge = Judge(load_gallery(job.bundle), job.policy)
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
    with zipfile.ZipFile(upload) as archive:
        entries = archive.infolist()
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
