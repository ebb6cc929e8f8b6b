"""The whole product, with default settings, on real faces that shaped none of its statistics."""

import itertools
import random

import pytest

from calibration.inputs import gather_inputs
from calibration.photos.album import Album
from calibration.settings import Settings
from calibration.trainer import train_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.system.settings.faces import FacePolicy, Liveness
from tests.program import identify, train


@pytest.fixture(scope="module")
def inputs(shared):
    """The clips last two seconds, and nobody in them answers a prompt to move."""
    return gather_inputs(Settings(shared / "models", Liveness.PASSIVE), residents=3)


@pytest.mark.parametrize("trio", ["".join(trio) for trio in itertools.combinations("abcde", 3)])
def test_one_clip_each_opens_for_a_trio_and_nobody_else(trio, visits, shared, inputs):
    album = Album({person: visits[person][:1] for person in trio})
    judge = Judge(train_bundle(album, inputs), FacePolicy())

    def opens_for(clip):
        return decide(judge, read_frames(clip)).person

    residents = [(person, opens_for(clip)) for person in trio for clip in visits[person][1:]]
    strangers = [clip for person in visits if person not in trio for clip in visits[person]]
    strangers += (shared / "data/clips/other").iterdir()
    assert all(name in (person, None) for person, name in residents)
    assert sum(name is None for _, name in residents) <= 2
    assert [clip for clip in strangers if opens_for(clip)] == []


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
