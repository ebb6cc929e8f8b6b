"""`--stranger-rate`, and calibrating on the owner's own strangers."""

import msgspec
import numpy as np
import onnx
import pytest
from onnx import parser

from calibration.background.cameras import Camera
from calibration.background.crowd import Crowd, is_background, photograph
from calibration.negatives import Negatives
from calibration.networks import arcface
from calibration.settings import parse_rate
from calibration.tightening import tightened_threshold
from edge.recognition.bundle.archive import read_manifest
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.detection.detect import Detector
from edge.recognition.features.sample import Sampler, Samples
from edge.recognition.network import Network
from edge.system.errors import FacelatchError
from tests.program import facelatch, identify, lay_out, the_error


@pytest.mark.parametrize("text", ["0.0001", "1e-4", "1E-04", "0.01%", "1/10000", "1 in 10,000"])
def test_a_rate_may_be_written_as_people_write_it(text):
    assert parse_rate(text) == pytest.approx(1e-4)


@pytest.mark.parametrize("text", ["10000", "0", "-1e-4", "nan", "1/0", "0,0001", "1/10.000", ""])
def test_a_doubtful_rate_is_refused(text):
    with pytest.raises(FacelatchError, match="1/10000"):
        parse_rate(text)


@pytest.fixture
def run_train(tmp_path, models, orl):
    photos = lay_out(tmp_path, {"ann": orl[0][:4], "bob": orl[1][:4], "cy": orl[2][:4]})
    fixed = photos, "-o", tmp_path / "door.bundle", "--models", models, "--liveness=off"
    return lambda *options: facelatch("train", *fixed, *options)


def test_the_threshold_follows_the_rate_and_the_household(run_train, tmp_path):
    assert run_train("--stranger-rate", "1/1000000").returncode == 0
    manifest = read_manifest(tmp_path / "door.bundle")
    assert (manifest.stranger_rate, manifest.threshold) == pytest.approx((1e-6, np.log10(3e6)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--verifier", "none", "--front-end", "haar"), "--strangers DIR"),
        (("--verifier", "none", "--grid", "2x2"), "--strangers DIR"),
        (("--verifier", "none", "--grid", "3x3"), "20×10"),
        (("--verifier", "none", "--front-end", "network"), "needs a network"),
        (("--verifier", "intel"), "face-reidentification-retail-0095.xml"),
        (("--verifier", "sface"), "dlib, none, or an ONNX file"),
        (("--preprocessing", "sface"), "only with --verifier FILE"),
        (("--strangers", "nowhere"), "not a folder"),
    ],
)
def test_what_is_not_calibrated_is_refused(run_train, options, cause):
    assert cause in the_error(run_train(*options))


def test_a_folder_too_small_for_the_rate_is_refused(run_train, tmp_path, orl):
    strangers = lay_out(tmp_path / "others", {f"s{n}": orl[n] for n in range(3, 13)})
    error = the_error(run_train("--strangers", strangers))
    assert "too small for a stranger rate of 1 in 10,000" in error
    assert "425 people" in error


@pytest.fixture
def lfw_strangers(shared, tmp_path):
    """Loose photos, one each."""
    folder = tmp_path / "strangers"
    folder.mkdir()
    people = [p for p in sorted((shared / "data/lfw").iterdir()) if not is_background(p.name)]
    for person in people[:210]:
        (folder / person.name).symlink_to(min(person.iterdir()))
    return folder


def test_own_strangers_never_lower_the_threshold_and_may_not_hide_a_resident(
    run_train, lfw_strangers, tmp_path, orl
):
    for spare in sorted(lfw_strangers.iterdir())[145:]:  # this rate takes 135
        spare.unlink()
    options = "--strangers", lfw_strangers, "--stranger-rate", "1/1000"
    assert "your strangers bear it out" in run_train(*options).stderr
    assert read_manifest(tmp_path / "door.bundle").threshold == pytest.approx(np.log10(3000))
    (lfw_strangers / "visitor").symlink_to(orl[1][9])
    assert "visitor would open the door as bob" in the_error(run_train(*options))


def test_one_stranger_in_two_folders_is_named(run_train, tmp_path, shared):
    people = {p.name: sorted(p.iterdir())[:2] for p in (shared / "data/caltech").iterdir()}
    people["postman"] = sorted((shared / "data/caltech/man_01").iterdir())[2:6]
    strangers = lay_out(tmp_path / "others", people)
    error = the_error(run_train("--strangers", strangers, "--stranger-rate", "1/20"))
    assert all(part in error for part in ("man_01", "postman", "look like one person"))


def test_a_stranger_who_would_just_get_in_raises_the_threshold(orl_household, orl):
    """A resident's own photo stands in for a look-alike."""
    bundle = load_bundle(orl_household.bundle)
    detector, sample = (
        Detector(bundle.networks.detector),
        Sampler(bundle.networks.verifier, "gabor"),
    )
    paths = [photos[9] for photos in (orl[0], *orl[3:])]
    shots = photograph([[path] for path in paths], detector, [Camera()], sample)
    faces = Samples.join(shots.by_camera[0])
    score = bundle.matcher.scores(bundle.matcher.encoder(faces))[0, 0]
    manifest = msgspec.structs.replace(bundle.manifest, threshold=score - 1)
    negatives = Negatives(Crowd([faces], shots.people), paths)
    assert tightened_threshold(manifest, bundle.matcher, negatives) == pytest.approx(score)


def small_network(body, output="float[1,48] vector"):
    header = '<ir_version: 7, opset_import: ["": 13]>'
    return parser.parse_model(f"{header} net (float[1,3,112,112] face) => ({output}) {{ {body} }}")


def test_the_stated_preprocessing_is_folded_into_the_network(tmp_path):
    pool = "p = AveragePool<kernel_shape=[28,28], strides=[28,28]>(face) vector = Flatten(p)"
    onnx.save(small_network(pool), tmp_path / "net.onnx")
    network = Network(arcface.convert(tmp_path / "net.onnx", "rgb,100,2"))
    [vector] = network(np.full((112, 112, 3), (110, 120, 130), np.uint8))
    np.testing.assert_allclose(vector[::16], (15, 10, 5))
    for unstated in (None, "rgb", "rgb,0,0"):
        with pytest.raises(FacelatchError, match="--preprocessing"):
            arcface.convert(tmp_path / "net.onnx", unstated)


def test_a_file_that_is_no_face_network_is_refused(tmp_path, models):
    onnx.save(small_network("same = Relu(face)", "float[1,3,112,112] same"), tmp_path / "same.onnx")
    (tmp_path / "text.onnx").write_text("<html>")
    for file in (tmp_path / "same.onnx", tmp_path / "text.onnx", *models.iterdir()):
        with pytest.raises(FacelatchError, match="not a face network"):
            arcface.convert(file, "sface")


@pytest.mark.parametrize("model", ["network", "classic"])
def test_another_network_or_front_end_is_calibrated_from_scratch(
    model, run_train, lfw_strangers, tmp_path, shared, orl
):
    """One photo of each stranger is enough."""
    edgeface = "--verifier", shared / "models/edgeface_xs.onnx", "--preprocessing", "insightface"
    haar = "--verifier", "none", "--front-end", "haar", "--grid", "2x2"
    options = edgeface if model == "network" else haar
    result = run_train(*options, "--strangers", lfw_strangers, "--stranger-rate", "1/1000")
    assert result.returncode == 0, result.stderr
    bundle = tmp_path / "door.bundle"
    own = identify(bundle, *orl[0][4:], *orl[1][4:])
    named = zip(own, ["ann"] * 6 + ["bob"] * 6, strict=True)
    # Haar's low band is too weak to open a door, but must still point at the right person.
    field = "person" if model == "network" else "nearest"
    assert sum(line[field] == who for line, who in named) >= 9
    others = identify(bundle, *(photo for ten in orl[3:] for photo in ten[:3]))
    assert {line["person"] for line in others} == {None}


def test_a_network_takes_the_place_of_a_classic_front_end_and_says_so(run_train, tmp_path):
    result = run_train("--front-end", "haar", "--grid", "2x2")
    assert "apply only with --verifier none" in result.stderr
    assert "lacks Intel's face network, so dlib's is used" in result.stderr
    manifest = read_manifest(tmp_path / "door.bundle")
    assert (manifest.front_end, manifest.verifier) == ("network", "dlib")
