"""The whole product, with default settings, on real faces that shaped none of its statistics."""

import itertools
import pickle
import random

import pytest

from calibration.inputs import gather_inputs
from calibration.photos.album import Album
from calibration.photos.reading import EnrolmentFaces
from calibration.settings import Settings
from calibration.trainer import enrol, read_faces
from edge.domain.verdict import Reason
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.detect import Detector
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.recognition.visit.watcher import Watcher
from edge.system.settings.faces import FacePolicy, Liveness
from tests.program import identify, train

TRIOS = ["".join(trio) for trio in itertools.combinations("abcde", 3)]


@pytest.fixture(scope="module")
def inputs(shared):
    """The clips last two seconds, and nobody in them answers a prompt to move."""
    return gather_inputs(Settings(shared / "models", Liveness.PASSIVE), residents=3)


@pytest.fixture(scope="module")
def judges(visits, inputs):
    figures = read_faces(Album({person: visits[person][:1] for person in visits}), inputs).figures
    found = {trio: EnrolmentFaces({p: figures[p] for p in trio}, {}, {}) for trio in TRIOS}
    return {trio: Judge(enrol(found[trio], inputs), FacePolicy()) for trio in TRIOS}


@pytest.mark.parametrize("trio", TRIOS)
def test_one_clip_each_opens_for_a_trio(trio, visits, judges):
    residents = [
        (person, decide(judges[trio], read_frames(clip)).person)
        for person in trio
        for clip in visits[person][1:]
    ]
    assert all(name in (person, None) for person, name in residents)
    assert sum(name is None for _, name in residents) <= 2


def once_a_frame(step):
    """Doors that watch the same frame ask their detectors the same questions."""
    frame, answers = None, {}

    def answer(pixels, question):
        nonlocal frame, answers
        if pixels is not frame:
            frame, answers = pixels, {}
        if (key := pickle.dumps(question)) not in answers:
            answers[key] = step(pixels, question)
        return answers[key]

    return answer


def test_it_opens_for_nobody_else(visits, shared, inputs, judges, monkeypatch):
    """Each clip is decoded once, for all the doors at which it shows a stranger."""
    detector = Detector(inputs.networks.detector)
    detector.search, detector.close_up = map(once_a_frame, (detector.search, detector.close_up))
    sample = once_a_frame(inputs.sampler())
    for judge in judges.values():
        monkeypatch.setattr(judge, "detector", detector)
        monkeypatch.setattr(judge, "sample", sample)
    doors = {clip: [t for t in TRIOS if p not in t] for p in visits for clip in visits[p]}
    doors |= dict.fromkeys((shared / "data/clips/other").iterdir(), TRIOS)

    said = []
    for clip, trios in doors.items():
        watchers = {trio: Watcher(judges[trio]) for trio in trios}
        for frame in read_frames(clip):
            said += [(clip, t, v) for t, watcher in watchers.items() for v in watcher.see(frame)]
        said += [(clip, t, v) for t, watcher in watchers.items() for v in watcher.finish()]
    assert [(clip, trio) for clip, trio, verdict in said if verdict.person] == []
    assert {trio for _, trio, verdict in said if verdict.reason is Reason.NO_MATCH} == set(TRIOS)


@pytest.mark.parametrize(
    ("verifier", "admitted"), [("intel", 0.98), ("dlib", 0.95), ("none", 0.70)]
)
def test_a_caltech_household_gets_in_and_strangers_do_not(verifier, admitted, shared, tmp_path):
    draw = random.Random(0)
    caltech = shared / "data/caltech"
    residents = draw.sample(sorted(caltech.iterdir()), 10)
    enrolled = {folder.name: draw.sample(sorted(folder.iterdir()), 4) for folder in residents}
    bundle = train(tmp_path, enrolled, shared / "models", "--verifier", verifier)
    others = sorted(set(caltech.glob("*/*")).difference(*enrolled.values()))
    results = list(zip(others, identify(bundle, *others, "--no-liveness"), strict=True))

    assert all(line["person"] in (photo.parent.name, None) for photo, line in results)
    opened = [line["decision"] == "open" for photo, line in results if photo.parent in residents]
    assert sum(opened) >= admitted * len(opened)


@pytest.mark.parametrize(("sample", "reason"), [("T1", "match"), ("F1", "spoof"), ("F2", "spoof")])
def test_a_live_face_opens_and_a_picture_of_one_does_not(sample, reason, shared, tmp_path):
    picture = shared / f"data/spoof/image_{sample}.jpg"
    bundle = train(tmp_path, {"Zoë": [picture]}, shared / "models")
    [line] = identify(bundle, picture)
    assert (line["reason"], line["nearest"]) == (reason, "Zoë")
    assert line["person"] == ("Zoë" if reason == "match" else None)
    assert identify(bundle, picture, "--no-liveness")[0]["person"] == "Zoë"
