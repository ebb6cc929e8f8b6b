"""Which bundles are installed, and which may drive real pins."""

import shutil
import stat
from pathlib import Path

import pytest

from edge.control.interlock import check_fit_for_real_pins
from edge.domain.changes import Actor
from edge.domain.imports.review import APPROVE_ALL
from edge.recognition.bundle.archive import read_manifest
from edge.recognition.camera.source import PiCamera, VideoFile
from edge.service.bundles import install_file
from edge.service.context import Context
from edge.service.messages.imports import Install
from edge.system.errors import BundleError
from edge.system.settings.config import Config, ConfigError, Overrides
from edge.system.settings.faces import FacePolicy, Liveness
from tests.rig.board import hollow_bundle, manifest_of
from tests.service.test_commands import Owner

LIVE = manifest_of()
NOT_LIVE = manifest_of(liveness=Liveness.OFF)
DEMO = manifest_of(demo=True)
CLIP = VideoFile(b"visit.mp4")


def install(door, path):
    install_file(door, Actor("owner"), path, Install(path.name, approval=APPROVE_ALL))


@pytest.fixture
def door(board):
    """With Ann's bundle installed."""
    board.install(hollow_bundle(board.folder / "ann.bundle"))
    return Context(board.places, Config())


def test_an_installed_bundle_is_private_and_needs_no_original(board, door, orl_household):
    original = Path(shutil.copy(orl_household.bundle, board.folder))
    install(door, original)
    original.unlink()
    assert orl_household.resident in Owner(board.state).templates()
    assert stat.S_IMODE(board.places.bundle.stat().st_mode) == 0o600


def test_a_demo_bundle_is_never_installed(board, door):
    with pytest.raises(BundleError, match="demo"):
        install(door, hollow_bundle(board.folder / "demo.bundle", person="Bob", demo=True))
    assert read_manifest(board.places.bundle).people == ("Ann",)


def test_a_bundle_that_changed_after_its_check_is_not_installed(board, door, orl_household):
    new = Path(shutil.copy(orl_household.bundle, board.folder))
    door.gallery.check = lambda manifest: hollow_bundle(new, person="Eve")
    before = set(board.state.iterdir())
    with pytest.raises(BundleError):
        install(door, new)
    assert (
        read_manifest(board.places.bundle).people
        == tuple(p.name for p in door.rules.people.values())
        == ("Ann",)
    )
    assert set(board.state.iterdir()) == before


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
