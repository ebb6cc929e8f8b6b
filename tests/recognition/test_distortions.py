"""Caltech's people, covered, upturned and compressed, at a door with the default network."""

import shutil
import subprocess

import cv2
import pytest

from benchmarks import disguises
from calibration.inputs import gather_inputs
from calibration.photos.album import Album
from calibration.settings import Settings
from calibration.trainer import train_bundle
from edge.domain.verdict import Reason
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.recognition.visit.watcher import Watcher
from edge.system.errors import FacelatchError
from edge.system.settings.faces import FacePolicy, Liveness


@pytest.fixture(scope="module")
def inputs(shared):
    return gather_inputs(Settings(shared / "models", Liveness.OFF), residents=10)


@pytest.fixture(scope="module")
def people(shared):
    albums = {p.name: sorted(p.iterdir()) for p in sorted((shared / "data/caltech").iterdir())}
    return {name: photos for name, photos in albums.items() if len(photos) > 5}


@pytest.fixture(scope="module")
def judge(inputs, people):
    residents = {name: people[name][:4] for name in list(people)[::2]}
    return Judge(train_bundle(Album(residents), inputs), FacePolicy())


def wearing(disguise, photo, judge):
    pixels = next(read_frames(photo)).pixels
    return disguise(pixels, judge.detector.find(pixels, 100)[0])


def verdicts(judge, people, disguise):
    return [
        (name, decide(judge, [Frame(wearing(disguise, photo, judge), 0)]))
        for name, photos in people.items()
        for photo in photos[4:6]
    ]


@pytest.mark.parametrize("disguise", [disguises.mask, disguises.sunglasses])
def test_most_covered_residents_get_in_and_no_stranger(judge, people, disguise):
    said = verdicts(judge, people, disguise)
    own = [verdict.person == name for name, verdict in said if name in judge.manifest.people]
    assert sum(own) >= 0.9 * len(own)
    assert all(verdict.person in (name, None) for name, verdict in said)


def test_a_masked_face_that_is_refused_is_asked_to_uncover(judge, people):
    strangers = {name: own for name, own in people.items() if name not in judge.manifest.people}
    reasons = {verdict.reason for _, verdict in verdicts(judge, strangers, disguises.mask)}
    assert reasons == {Reason.COVERED}


def test_an_upturned_face_opens_nothing_and_is_blamed(judge, people):
    reasons = [verdict.reason for _, verdict in verdicts(judge, people, disguises.upside_down)]
    assert set(reasons) <= {Reason.UPTURNED, Reason.NO_FACE}
    assert Reason.UPTURNED in reasons


@pytest.mark.parametrize(
    ("disguise", "cause"), [(disguises.mask, "uncovered face"), (disguises.upside_down, "upside")]
)
def test_enrolment_refuses_and_says_why(inputs, judge, people, disguise, cause, tmp_path, capsys):
    files = [tmp_path / f"{number}.png" for number in range(4)]
    for file, photo in zip(files, people["man_01"], strict=False):
        cv2.imwrite(str(file), wearing(disguise, photo, judge))
    with pytest.raises(FacelatchError, match="no usable photo"):
        train_bundle(Album({"man_01": files}), inputs)
    assert cause in " ".join(capsys.readouterr().err.split())


def test_a_heavily_compressed_resident_gets_in_or_the_picture_is_blamed(inputs, visits, tmp_path):
    ffmpeg = shutil.which("ffmpeg") or pytest.skip("needs ffmpeg")
    judge = Judge(train_bundle(Album({p: visits[p][:1] for p in "abc"}), inputs), FacePolicy())
    for person in "abcd":
        clip = tmp_path / f"{person}.mp4"
        encode = "-v", "error", "-i", visits[person][1], "-c:v", "libx264", "-crf", "36", clip
        subprocess.run([ffmpeg, *encode], check=True)
        verdict = decide(judge, read_frames(clip))
        if person == "d":
            assert verdict.person is None
        else:
            assert verdict.person == person or verdict.reason is Reason.BLURRED


@pytest.mark.parametrize("lingered", [40, 40.3, 40.6])
def test_a_resident_who_takes_a_lingering_strangers_place_is_in_within_a_second(
    visits, inputs, lingered
):
    door = Watcher(Judge(train_bundle(Album({"a": visits["a"][:1]}), inputs), FacePolicy()))
    stranger, resident = (next(read_frames(visits[person][1])).pixels for person in "da")
    for count in range(round(10 * lingered)):
        assert not any(verdict.person for verdict in door.see(Frame(stranger, count / 10)))
    second = (Frame(resident, lingered + count / 15) for count in range(15))
    assert [v.person for frame in second for v in door.see(frame) if v.person] == ["a"]
