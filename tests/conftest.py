import os
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from calibration.demo.film import porch, write_film
from calibration.demo.supplies import copy_models, sample_faces
from calibration.inputs import gather_inputs
from calibration.photos.cache_folders import CACHE_VARIABLE
from calibration.settings import Settings
from edge.system.settings.faces import Liveness
from tests.program import preloading, train

pytest_plugins = ["tests.rig.fixtures", "tests.rig.sharing"]

SHARED = Path(__file__).resolve().parents[2] / "shared"
# Workers take the files in order, and a long one that starts last would leave the others idle.
LONGEST_FILES = (
    "tests/trainer/test_stranger_rate.py",
    "tests/control/test_daemon.py",
    "tests/released/test_bundles.py",
    "tests/test_acceptance.py",
    "tests/test_wheel.py",
    "tests/test_demo.py",
)


def pytest_configure():
    """Containers often forbid .pyc files. Each of a thousand processes would compile afresh."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # The door lowers the priority of its page and its checks. With all at the lowest, the other
    # workers cannot starve those.
    os.nice(19)


def pytest_collection_modifyitems(items):
    places = {file: place for place, file in enumerate(LONGEST_FILES)}
    items.sort(key=lambda item: places.get(item.nodeid.partition("::")[0], len(places)))


def pytest_sessionfinish(session):
    """CI has everything that the tests need, so a skip there hides a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA skipped test is a failure in CI.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """No test may leave faces in the user's cache, or sweep it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(CACHE_VARIABLE, str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def preloaded(_own_cache):
    with preloading() as program:
        yield program


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the faces, clips and models in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def models(once):
    """The detector and the face network, which every installation for tests has."""

    def make(folder):
        copy_models(folder)
        return folder

    return once("models", make)


@pytest.fixture(scope="session")
def inputs(models):
    return gather_inputs(Settings(models, Liveness.OFF), residents=3)


@pytest.fixture(scope="session")
def orl():
    """Ten photos each of thirteen people."""
    return list(sample_faces().values())


@pytest.fixture(scope="session")
def orl_household(once, models, orl):
    return once("orl", lambda folder: _make_household(folder, models, orl))


def _make_household(folder, models, orl):
    names = ["first", "second", "third"]
    people = {name: photos[:5] for name, photos in zip(names, orl, strict=False)}
    bundle = train(folder, people, models, "--liveness", "off")
    for name, photos in (("resident", orl[0]), ("stranger", orl[3])):
        write_film(folder / f"{name}.avi", [(porch(photos[-1]), 1.5)])
    return SimpleNamespace(
        bundle=bundle,
        resident=names[0],
        resident_clip=folder / "resident.avi",
        stranger_clip=folder / "stranger.avi",
    )


@pytest.fixture(scope="session")
def visits(shared):
    """Each person's clips, in alphabetical order."""
    return {p.name: sorted(p.iterdir()) for p in sorted((shared / "data/clips/visits").iterdir())}


@pytest.fixture(scope="session")
def trio_bundle(once, shared, visits):
    people = {person: visits[person][:1] for person in "abc"}
    return once("trio", lambda to: train(to, people, shared / "models", "--liveness=passive"))


@pytest.fixture
def refusing_port():
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        yield server.getsockname()[1]
