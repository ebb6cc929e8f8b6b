"""Which bundles are installed, and which may drive real pins."""

import stat

import pytest

from edge.bundle.archive import read_manifest
from edge.camera.source import PiCamera, VideoFile
from edge.config import Config, ConfigError, Overrides
from edge.control.installed import INSTALLED, RunningBundle
from edge.control.interlock import check_fit_for_real_pins
from edge.errors import BundleError
from edge.visit.policy import FacePolicy, Liveness
from tests.door.rig import hollow_bundle, manifest_of

LIVE = manifest_of()
NOT_LIVE = manifest_of(liveness=Liveness.OFF)
DEMO = manifest_of(demo=True)
CLIP = VideoFile(b"visit.mp4")


@pytest.fixture
def state(tmp_path):
    """With Ann's bundle installed."""
    state = tmp_path / "state"
    state.mkdir()
    running = RunningBundle(hollow_bundle(tmp_path / "ann.bundle"), state)
    running.install(running.check())
    return state


def test_an_installed_bundle_is_private_and_runs_without_the_original(tmp_path, state):
    running = RunningBundle(hollow_bundle(tmp_path / "bob.bundle", person="Bob"), state)
    running.install(running.check())
    (tmp_path / "bob.bundle").unlink()
    assert running.check().people == RunningBundle(None, state).check().people == ("Bob",)
    assert stat.S_IMODE((state / INSTALLED).stat().st_mode) == 0o600


def test_a_demo_bundle_is_never_installed(tmp_path, state):
    running = RunningBundle(hollow_bundle(tmp_path / "demo.bundle", person="Bob", demo=True), state)
    running.install(running.check())
    assert read_manifest(state / INSTALLED).people == ("Ann",)


def test_a_bundle_that_changed_after_loading_is_not_installed(tmp_path, state):
    running = RunningBundle(hollow_bundle(tmp_path / "new.bundle", person="Bob"), state)
    loaded = running.check()
    hollow_bundle(tmp_path / "new.bundle", person="Eve")
    with pytest.raises(BundleError, match="changed"):
        running.install(loaded)
    assert [read_manifest(path).people for path in state.iterdir()] == [("Ann",)]


@pytest.mark.parametrize(
    ("manifest", "source", "config", "objection"),
    [
        (DEMO, PiCamera(), Config(overrides=Overrides(True, True)), "demo"),
        (NOT_LIVE, PiCamera(), Config(overrides=Overrides(allow_video_file=True)), "liveness_off"),
        (LIVE, PiCamera(), Config(faces=FacePolicy(liveness=Liveness.OFF)), "liveness_off"),
        (LIVE, CLIP, Config(overrides=Overrides(allow_liveness_off=True)), "allow_video_file"),
    ],
)
def test_unfit_for_real_pins(manifest, source, config, objection):
    with pytest.raises(ConfigError, match=objection):
        check_fit_for_real_pins(manifest, source, config)


@pytest.mark.parametrize(
    ("manifest", "source", "config"),
    [
        (LIVE, PiCamera(), Config()),
        (NOT_LIVE, PiCamera(), Config(faces=FacePolicy(liveness=Liveness.PASSIVE))),
        (NOT_LIVE, CLIP, Config(overrides=Overrides(True, True))),
    ],
)
def test_fit_for_real_pins(manifest, source, config):
    assert check_fit_for_real_pins(manifest, source, config) is None
