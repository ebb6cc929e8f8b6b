import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from calibration.fingerprint import fingerprint_of
from calibration.photos import cache_folders
from calibration.photos.cache import CachedFinder
from calibration.photos.packing import pack
from edge.recognition.detection.detect import Detector
from edge.recognition.enrolment.figures import FigureFinder
from edge.recognition.features.kinds import FrontEnd
from tests.program import facelatch, lay_out


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv(cache_folders.CACHE_VARIABLE, str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def find(inputs):
    return FigureFinder(Detector(inputs.networks.detector), inputs.sampler(), inputs.agreement())


@pytest.fixture
def photo(tmp_path, orl):
    return shutil.copyfile(orl[0][0], tmp_path / "ann.pgm")


@pytest.fixture
def measured(find, photo):
    """Reads the photo through the cache, and tells whether it had to be measured."""

    def read(fingerprint=b"fingerprint", path=photo):
        calls = []
        cache_folder = cache_folders.open_cache(photo.parent)
        scene = CachedFinder(lambda p: calls.append(p) or find(p), cache_folder, fingerprint)(path)
        assert pack(scene) == pack(find(path))
        return bool(calls)

    return read


def entries(cache):
    return [path for path in cache.glob("*/*/*") if path.name != "folder"]


def test_only_a_changed_photo_or_recipe_is_measured_again(measured, photo, orl):
    assert [measured(), measured(), measured(b"another fingerprint")] == [True, False, True]
    assert not measured(path=shutil.copyfile(photo, photo.with_name("renamed")))
    before = photo.stat()
    photo.write_bytes(orl[1][0].read_bytes())
    os.utime(photo, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert photo.stat().st_size == before.st_size
    assert measured()


def test_a_photo_that_changes_while_it_is_read_is_not_cached(find, photo, orl, cache):
    def swap_and_find(path):
        return find(shutil.copyfile(orl[1][0], path))

    CachedFinder(swap_and_find, cache_folders.open_cache(photo.parent), b"")(photo)
    assert entries(cache) == []


def test_the_fingerprint_follows_the_networks_and_the_options(inputs):
    others = [
        replace(inputs, networks=inputs.networks._replace(verifier=None)),
        replace(inputs, networks=inputs.networks._replace(detector=b"another")),
        replace(inputs, settings=replace(inputs.settings, front_end=FrontEnd.HAAR)),
    ]
    assert len(set(map(fingerprint_of, [inputs, *others]))) == 4


def test_an_entry_is_private_and_unreadable_and_its_damage_is_mended(measured, find, photo, cache):
    measured()
    [entry] = entries(cache)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (entry, *entry.parents[:2])]
    assert modes == [0o600, 0o700, 0o700]
    whole = entry.read_bytes()
    assert find(photo).figures[0].samples.maps.tobytes()[:16] not in whole
    for damaged in (b"", whole[:5], whole[:-1], whole[:99] + bytes([whole[99] ^ 1]) + whole[100:]):
        entry.write_bytes(damaged)
        assert [measured(), measured()] == [True, False]


def test_runs_that_sweep_each_other_lose_only_time(find, photo):
    def run(number):
        cached = CachedFinder(find, cache_folders.open_cache(photo.parent), bytes([number % 2]))
        scene = cached(photo)
        cached.forget_unused()
        return pack(scene)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(run, range(12))) == {pack(find(photo))}


def test_a_cache_goes_when_its_folder_does_or_lies_idle(tmp_path):
    kept, gone, idle = folders = [tmp_path / name for name in ("kept", "gone", "idle")]
    cache_of = {folder: folder.mkdir() or cache_folders.open_cache(folder) for folder in folders}
    gone.rename(tmp_path / "moved")
    os.utime(cache_of[idle] / "folder", (0, 0))
    cache_folders.remove_abandoned_caches()
    assert [folder for folder, cache_folder in cache_of.items() if cache_folder.exists()] == [kept]


def test_a_cache_that_cannot_be_made_is_done_without(tmp_path, cache, capsys):
    cache.touch()
    cache_folders.remove_abandoned_caches()
    assert cache_folders.open_cache(tmp_path) is None
    assert "Nothing is cached" in capsys.readouterr().err


def test_faces_go_with_their_photos_and_the_bundle_is_the_same(tmp_path, orl, models, cache):
    photos = lay_out(tmp_path, {"ann": orl[0][:3], "bob": orl[1][:2], "cy": orl[2][:2]})

    def train(*options):
        fixed = "-o", tmp_path / "door.bundle", "--models", models, "--liveness=off"
        assert facelatch("train", photos, *fixed, *options).returncode == 0
        return (tmp_path / "door.bundle").read_bytes(), {e.read_bytes() for e in entries(cache)}

    _, first = train()
    shutil.rmtree(photos / "bob")
    next((photos / "ann").iterdir()).unlink()
    bundle, second = train()
    assert (len(first), len(second), len(first & second)) == (7, 4, 4)
    assert train("--no-cache") == (bundle, set())
