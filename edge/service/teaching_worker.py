"""The face worker's jobs on taught faces.

The stored template of a taught face is the one that is matched, followed by the untaught one. A
trained face has no portraits from which that could be made again.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from edge.domain.credentials import Face, Taught
from edge.domain.teaching import source_of_file, with_taught
from edge.recognition.bundle.archive import model_tag, read_manifest
from edge.recognition.enrolment.household import pack_templates, unpack_templates
from edge.recognition.enrolment.newcomers import choose_portraits
from edge.recognition.enrolment.portraits import measure
from edge.recognition.enrolment.teaching import doubts_about, most_varied, taught_template
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.templates import Templates
from edge.recognition.visit.judge import Judge
from edge.service import face_jobs as jobs
from edge.service.gallery_loader import load_gallery
from edge.store.portraits import Portraits, PortraitStore, read_taught
from edge.store.templates import TemplateStore
from edge.system.errors import FacelatchError

_UNFIT = "the picture is too poor"


def teach(job: jobs.Teach, files: Iterable[tuple[str, Path]]) -> jobs.Lesson:
    judge, offer = Judge(load_gallery(job.bundle), job.policy), job.offer
    row, encoder = _row(judge, job.face), judge.matcher.encoder
    enrolled, pictures = read_taught(job.portraits, job.face)
    old = [each for each in job.face.taught if each.in_use]
    offered, left_out = _portraits(judge, files, {each.source for each in old})
    new = _measured(judge, offered | offer.portraits)
    if len(new) < len(offered | offer.portraits):
        left_out["a picture"] = _UNFIT
    if not new:
        return jobs.Lesson(None, [], left_out, [], differs=False)
    pictures |= offered | offer.portraits
    samples = _measured(judge, {each.source: pictures[each.source] for each in old}) | new
    signatures = encoder(Samples.join(list(samples.values()))).signatures
    kept = {list(samples)[place] for place in most_varied(signatures, len(new))}
    added = [source for source in new if source in kept]
    doubts = doubts_about(encoder(Samples.join([new[s] for s in added])), judge.matcher, row)
    differs = any(doubt.differs for doubt in doubts)
    resembles = list(dict.fromkeys(judge.manifest.people[r] for d in doubts for r in d.resembles))
    face = None
    if offer.goes_ahead(resembles=bool(resembles), differs=differs):
        taught = [Taught(each.source, each.time, each.source in kept) for each in old]
        face = with_taught(job.face, [*taught, *(Taught(s, offer.time) for s in added)])
        _draft(job, judge, face, enrolled, pictures)
    return jobs.Lesson(face, [pictures[source] for source in added], left_out, resembles, differs)


def undo(job: jobs.UndoTeaching) -> None:
    judge = Judge(load_gallery(job.bundle), job.policy)
    _draft(job, judge, job.before, *read_taught(job.portraits, job.face))


def taught_vector(
    judge: Judge, face: Face, untaught: bytes, pictures: Mapping[str, bytes]
) -> bytes:
    """What is stored for a face. `pictures` are by source."""
    in_use = {
        t.source: pictures[t.source] for t in face.taught if t.in_use and t.source in pictures
    }
    if not (samples := list(_measured(judge, in_use).values())):
        return untaught
    matcher = judge.matcher
    template = unpack_templates(matcher.templates, [untaught])
    [matched] = pack_templates(taught_template(template, matcher.encoder(Samples.join(samples))))
    return matched + untaught


def untaught_part(judge: Judge, vector: bytes) -> bytes:
    """Of a face that was never taught, that is the whole."""
    return vector[-judge.matcher.templates.row_bytes :]


def write_portraits(
    folder: Path, face: Face, enrolled: Portraits, pictures: Mapping[str, bytes]
) -> None:
    if files := [*enrolled, *([pictures[each.source]] for each in face.taught)]:
        PortraitStore(folder).write(face.id, files)


def _draft(
    job: jobs.Teach | jobs.UndoTeaching,
    judge: Judge,
    face: Face,
    enrolled: Portraits,
    pictures: Mapping[str, bytes],
) -> None:
    model, row = model_tag(read_manifest(job.bundle)), _row(judge, job.face)
    # An earlier release left its templates inside the bundle, and none of those is taught.
    [matched] = pack_templates(Templates(*(c[row : row + 1] for c in judge.matcher.templates)))
    stored = TemplateStore(job.bundle.parent).vector(model, job.face.id) or matched
    vector = taught_vector(judge, face, untaught_part(judge, stored), pictures)
    owner = job.owner._replace(untaught_id=face.untaught_id)
    TemplateStore(job.folder).add(model, [(face.id, owner, vector)])
    write_portraits(job.folder, face, enrolled, pictures)


def _row(judge: Judge, face: Face) -> int:
    if face.id not in judge.manifest.people:
        raise FacelatchError("that face has no template. Install the bundle again.")
    return judge.manifest.people.index(face.id)


def _portraits(
    judge: Judge, files: Iterable[tuple[str, Path]], known: set[str]
) -> tuple[dict[str, bytes], dict[str, str]]:
    """One from each file, by source. Each is judged alone, because they are meant to differ."""
    portraits: dict[str, bytes] = {}
    left_out = {}
    for label, path in files:
        with path.open("rb") as file:
            source = source_of_file(file)
        if source in known or source in portraits:
            left_out[label] = "it has already been taught"
            continue
        found, problems = choose_portraits(judge, [(label, path)])
        for frames in found:
            portraits[source] = frames[len(frames) // 2]
        left_out |= problems
    return portraits, left_out


def _measured(judge: Judge, pictures: Mapping[str, bytes]) -> dict[str, Samples]:
    samples = {source: measure(jpeg, judge.sample) for source, jpeg in pictures.items()}
    return {source: sample for source, sample in samples.items() if sample}
