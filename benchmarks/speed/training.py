"""`train` and `evaluate`, as whole commands. Needs Linux, to pin them to cores."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pillow_heif
from PIL import Image

from benchmarks.speed.setting import Row, Setting
from calibration.photos.album import open_album
from calibration.photos.cache_folders import CACHE_VARIABLE

_WORKER = Path(__file__).with_name("training_worker.py")
# A child's peak memory starts from its parent's, so a small process stands in between.
_METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""
_PHONE_SIZE = (4000, 3000)
_PHOTOS = 100
_RIVAL_PHOTOS = 3
_HEIC_PHOTOS = 4  # each takes seconds to make, so the hundred are copies of these
_PEOPLE, _PHOTOS_EACH = 100, 4


class _Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU, {self.megabytes:.0f} MB)"


class _Bench:
    def __init__(self, setting: Setting, folder: Path) -> None:
        self.setting = setting
        self.folder = folder

    def train(self, photos: Path, *options: str, cores: int = 2) -> _Cost:
        return self.run("train", photos, "-o", self.folder / "door.bundle", *options, cores=cores)

    def run(self, *arguments: str | Path, cores: int = 2) -> _Cost:
        command = [sys.executable, "-m", "edge", *arguments, "--models", self.setting.models]
        environment = {**os.environ, CACHE_VARIABLE: str(self.folder / "cache")}
        metered = [sys.executable, "-c", _METER, *_pinned(command, cores)]
        done = subprocess.run(metered, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise RuntimeError(f"{arguments[0]} failed: {done.stderr[-1000:]}")
        return _Cost(*map(float, done.stdout.split()))


def rows(setting: Setting) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(dir=setting.scratch) as folder:
        bench = _Bench(setting, Path(folder))
        yield from _phone_photos(bench)
        yield _one_more_person(bench)
        cost = bench.train(setting.data / "lfw")
        yield Row("`train` on all of LFW, two cores", str(cost), "≤ 60 s", cost.seconds <= 60)
        for name, title in (("yale", "Yale"), ("clips/visits", "20 clips"), ("lfw", "all of LFW")):
            cost = bench.run("evaluate", setting.data / name)
            yield Row(f"`evaluate` on {title}, two cores", str(cost))


def _phone_photos(bench: _Bench) -> Iterator[Row]:
    albums = open_album(bench.setting.data / "caltech").files.values()
    frames = [frame for own in albums if len(own) >= 5 for frame in own[:5]][:_PHOTOS]
    jpegs, heics = bench.folder / "jpeg", bench.folder / "heic"
    for number, frame in enumerate(frames):
        name = Path(frame.parent.name, str(number))
        (jpegs / name).parent.mkdir(parents=True, exist_ok=True)
        _enlarged(frame, number).save(jpegs / name, "JPEG", quality=92)
    sample = sorted(jpegs.glob("*/*"))[:: _PHOTOS // _HEIC_PHOTOS]
    for jpeg in sample:
        heic = heics / jpeg.parent.name / "0"
        heic.parent.mkdir(parents=True)
        with Image.open(jpeg) as picture:
            pillow_heif.from_pillow(picture).save(heic, enc_params={"preset": "ultrafast"})
        for copy in range(1, _PHOTOS // _HEIC_PHOTOS):
            heic.with_name(str(copy)).hardlink_to(heic)
    rival = _rival_seconds(bench.setting, sample[:_RIVAL_PHOTOS])
    # A cache would spare the copies their decoding.
    for kind, photos, options in (("JPEG", jpegs, []), ("HEIC", heics, ["--no-cache"])):
        cost = bench.train(photos, *options, cores=1)
        measure = f"`train` on {_PHOTOS} {kind} photos of 12 megapixels, one core"
        if rival is None:
            yield Row(measure, str(cost))
            continue
        ratio = _PHOTOS * rival / cost.seconds
        result = (
            f"{cost}: {ratio:.0f} times faster than face_recognition's {_PHOTOS * rival:.0f} s, "
            f"scaled from {_RIVAL_PHOTOS} JPEG photos"
        )
        yield Row(measure, result, "≥ 10 times", ratio >= 10)


def _one_more_person(bench: _Bench) -> Row:
    """Caltech has too few people, so each is here several times, in files that differ."""
    albums = list(open_album(bench.folder / "jpeg").files.values())
    photos = bench.folder / "site"

    def add(person: int) -> None:
        (photos / str(person)).mkdir(parents=True)
        for source in albums[person % len(albums)][:_PHOTOS_EACH]:
            copy = shutil.copyfile(source, photos / str(person) / source.name)
            with copy.open("ab") as file:
                file.write(str(person).encode())  # a decoder stops at the picture's end

    for person in range(_PEOPLE):
        add(person)
    bench.train(photos)
    add(_PEOPLE)
    cost = bench.train(photos)
    measure = f"`train` again with one person more than {_PEOPLE}, {_PHOTOS_EACH} such JPEGs each"
    return Row(measure, str(cost), "≤ 3 s", cost.seconds <= 3)


def _enlarged(frame: Path, seed: int) -> Image.Image:
    """With a sensor's noise, which gives a phone's file size and decoding time."""
    with Image.open(frame) as small:
        pixels = np.asarray(small.convert("RGB"))
    margin = max(0, pixels.shape[1] - len(pixels) * 4 // 3) // 2
    pixels = pixels[:, margin : pixels.shape[1] - margin]
    large = cv2.resize(pixels, _PHONE_SIZE, interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(seed).integers(0, 15, large.shape[:2], np.uint8)
    return Image.fromarray(cv2.addWeighted(large, 1, cv2.merge([noise] * 3), 1, -7))


def _rival_seconds(setting: Setting, photos: list[Path]) -> float | None:
    if setting.rival_python is None:
        return None
    return float(subprocess.check_output(_pinned([setting.rival_python, _WORKER, *photos], 1)))


def _pinned(command: list[str | Path], cores: int) -> list[str | Path]:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    return ["taskset", "-c", ",".join(map(str, allowed)), *command]
