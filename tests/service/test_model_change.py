"""What a new model may change unasked, whether a bundle or a backup brings it."""

import shutil
from dataclasses import replace

import msgspec
import pytest

from calibration.inputs import gather_inputs
from calibration.photos.reading import EnrolmentFaces
from calibration.settings import Settings
from calibration.trainer import enrol
from edge.recognition.bundle.contents import load_bundle, save_bundle
from edge.recognition.detection.detect import Detector
from edge.recognition.enrolment.figures import FigureFinder
from edge.service.gallery_loader import load_gallery
from edge.system.settings.faces import Liveness
from tests.service.test_commands import PASSPHRASE, Owner


def trained(path, inputs, people, *, portraits=False):
    """In this process, which is quicker than the command."""
    find = FigureFinder(
        Detector(inputs.networks.detector),
        inputs.sampler(),
        inputs.agreement(),
        portraits=portraits,
    )
    figures = {name: [find(f).figures[0] for f in files] for name, files in people.items()}
    save_bundle(enrol(EnrolmentFaces(figures, {}, {}), inputs), path)
    return path


def altered(bundle, path, **fields):
    loaded = load_bundle(bundle)
    save_bundle(replace(loaded, manifest=msgspec.structs.replace(loaded.manifest, **fields)), path)
    return path


def faces(owner):
    return {name: person["face"] for name, person in owner.people().items()}


def checks(owner):
    manifest = load_gallery(owner.state / "installed.bundle").manifest
    return manifest.liveness, manifest.stranger_rate, pytest.approx(manifest.threshold)


@pytest.fixture(scope="module")
def first(tmp_path_factory, inputs, orl):
    folder = tmp_path_factory.mktemp("first")
    bundle = trained(folder / "bundle", inputs, {"Ann": orl[0][:3], "Bob": orl[1][:3]})
    Owner(folder / "state")("install", altered(bundle, bundle, liveness=Liveness.TURN))
    return folder


@pytest.fixture
def owner(first, tmp_path):
    return Owner(shutil.copytree(first / "state", tmp_path / "state"))


@pytest.mark.parametrize("by_backup", [False, True])
def test_another_face_and_weaker_checks_are_withheld_and_new_photos_are_not(
    owner, inputs, orl, tmp_path, by_backup
):
    bundle = trained(tmp_path / "bundle", inputs, {"Ann": orl[0][3:6], "Bob": orl[2][:3]})
    was = checks(owner)
    looser = {"stranger_rate": 100 * was[1], "threshold": was[2].expected - 2}
    command = "install", altered(bundle, bundle, **looser)
    if by_backup:
        (other := Owner(tmp_path / "other"))(*command)
        other("backup", tmp_path / "backup", typed=PASSPHRASE)
        command = "restore", tmp_path / "backup", "--yes"
    shown = owner(*command, typed=PASSPHRASE)
    assert (faces(owner), checks(owner)) == ({"Ann": "allowed", "Bob": "waiting"}, was)
    shown += owner(*command, "--widen-access", typed=PASSPHRASE)
    assert "liveness goes from turn to off" in shown
    assert "the stranger rate goes from 1 in 10,000 to 1 in 100" in shown
    assert "Bob: a face" in shown
    assert "Ann: a face" not in shown
    assert (faces(owner)["Bob"], checks(owner)[:2]) == ("allowed", (Liveness.OFF, 100 * was[1]))


def test_across_networks_only_portraits_can_vouch_for_a_face(owner, models, orl, tmp_path):
    classic = gather_inputs(Settings(models, Liveness.OFF, verifier="none"), residents=2)
    people = {"Ann": orl[0][3:6], "Bob": orl[2][:3]}
    twin = Owner(shutil.copytree(owner.state, tmp_path / "twin"))
    owner("install", trained(tmp_path / "bundle", classic, people))
    assert faces(owner) == {"Ann": "waiting", "Bob": "waiting"}
    twin("install", trained(tmp_path / "bundle", classic, people, portraits=True))
    assert faces(twin) == {"Ann": "allowed", "Bob": "waiting"}


def test_the_door_keeps_its_texture_network_for_a_bundle_that_has_none(trio_bundle, tmp_path):
    owner, whole = Owner(tmp_path / "state"), load_bundle(trio_bundle)
    owner("install", trio_bundle)
    templates = owner.templates()
    save_bundle(replace(whole, networks=whole.networks._replace(liveness=None)), tmp_path / "bare")
    owner("install", altered(tmp_path / "bare", tmp_path / "bare", liveness=Liveness.OFF))
    installed = load_gallery(owner.state / "installed.bundle")
    assert (installed.manifest.liveness, installed.networks) == (Liveness.PASSIVE, whole.networks)
    assert (owner.templates(), set(faces(owner).values())) == (templates, {"allowed"})
