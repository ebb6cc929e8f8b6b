"""Photos in, a bundle out."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from calibration import console
from calibration.fingerprint import fingerprint_of
from calibration.household import fit_household
from calibration.inputs import TrainingInputs, verifier_kind
from calibration.photos.album import Album
from calibration.photos.cache import CachedFinder
from calibration.photos.reading import EnrolmentFaces, SamplesByPerson, read_album_faces
from calibration.tightening import tightened_threshold
from calibration.wording import listed
from edge.recognition.bundle.archive import FORMAT_VERSION, Manifest
from edge.recognition.bundle.contents import Bundle
from edge.recognition.detection.detect import Detector
from edge.recognition.enrolment.figures import FigureFinder
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.normalisation import threshold
from edge.system.errors import FacelatchError

_LARGE_SITE = 50
_FACELESS_SHARE = 0.2  # any more, and something is wrong with the whole folder


def train_bundle(album: Album, inputs: TrainingInputs, *, demo: bool = False) -> Bundle:
    return enrol(read_faces(album, inputs), inputs, demo=demo)


def read_faces(
    album: Album,
    inputs: TrainingInputs,
    cache_folder: Path | None = None,
    *,
    portraits: bool = False,
) -> EnrolmentFaces:
    """Nothing is cached without a `cache_folder`, and portraits never are."""
    agreement = inputs.agreement()
    find = FigureFinder(
        Detector(inputs.networks.detector), inputs.sampler(), agreement, portraits=portraits
    )
    cached = (
        CachedFinder(find, cache_folder, fingerprint_of(inputs))
        if cache_folder and not portraits
        else None
    )
    found = read_album_faces(album, cached or find, agreement.levels)
    if cached:
        cached.forget_unused()
    console.list_left_out(found.left_out)
    for path, note in sorted(found.notes.items()):
        console.say(f"Kept {path}: {note}")
    _leave_out_faceless(found)
    return found


def _leave_out_faceless(found: EnrolmentFaces) -> None:
    """A household can mend one photo at once. A large site should not have to wait for it."""
    people = len(found.figures)
    if len(found.faceless) > (_FACELESS_SHARE * people if people >= _LARGE_SITE else 0):
        raise FacelatchError(
            f"no usable photo of {listed(found.faceless, _LARGE_SITE)}. Add one that shows the "
            "face alone, upright, uncovered and from the front, or remove the folder."
        )
    for person in found.faceless:
        console.say(f"Not enrolled: {person} has no usable photo")
        del found.figures[person]


def enrol(found: EnrolmentFaces, inputs: TrainingInputs, *, demo: bool = False) -> Bundle:
    samples = SamplesByPerson(found.figures)
    bundle = fit_bundle(samples, inputs, demo=demo)
    if inputs.negatives:
        bar = threshold(inputs.settings.stranger_rate, len(samples))
        raised = bundle.manifest.threshold
        outcome = f"raise it to {raised:.2f}" if raised > bar else "bear it out"
        console.say(f"The threshold was {bar:.2f}, and your strangers {outcome}.")
    portraits = {
        person: [figure.portraits for figure in figures]
        for person, figures in found.figures.items()
        if figures[0].portraits
    }
    return dataclasses.replace(bundle, portraits=portraits)


def fit_bundle(
    samples: Mapping[str, Sequence[Samples]], inputs: TrainingInputs, *, demo: bool = False
) -> Bundle:
    """`samples` holds each person's, file by file."""
    people = tuple(samples)
    matcher = fit_household(samples.values(), inputs.background)
    rate, liveness = inputs.settings.stranger_rate, inputs.settings.liveness
    bar = threshold(rate, len(people))
    model = inputs.front_end, verifier_kind(inputs.settings), FORMAT_VERSION
    manifest = Manifest(FORMAT_VERSION, people, rate, bar, liveness, demo, *model)
    if inputs.negatives and people:
        raised = tightened_threshold(manifest, matcher, inputs.negatives)
        manifest = msgspec.structs.replace(manifest, threshold=raised)
    return Bundle(manifest, inputs.networks, matcher)
