"""The frames and households that the benchmark runs on."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import msgspec
import numpy as np

from benchmarks.speed.setting import Setting
from calibration.inputs import gather_inputs
from calibration.photos.album import Album
from calibration.settings import Settings
from calibration.trainer import train_bundle
from edge.recognition.arrays import Pixels, unit_length
from edge.recognition.bundle.contents import Bundle, load_bundle, save_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.scoring.normalisation import threshold
from edge.recognition.scoring.templates import Templates
from edge.system.settings.faces import Liveness

FPS = 30
RESIDENTS = "abc"
_NOISE = 4  # grey levels


def visits(setting: Setting) -> dict[str, list[Path]]:
    """Each person's clips. The first is the one that enrols them."""
    folders = sorted((setting.data / "clips/visits").iterdir())
    return {folder.name: sorted(folder.iterdir()) for folder in folders}


def decoded(clip: Path) -> list[Pixels]:
    return [frame.pixels for frame in read_frames(clip)]


def household(setting: Setting, names: str = RESIDENTS) -> Path:
    path = setting.scratch / f"{names}.bundle"
    if not path.exists():
        album = Album({name: visits(setting)[name][:1] for name in names})
        save_bundle(
            train_bundle(
                album, gather_inputs(Settings(setting.models, Liveness.PASSIVE), len(names))
            ),
            path,
        )
    return path


def crowd(setting: Setting, people: int) -> Bundle:
    """The household, among synthetic templates that are about as unlike as strangers are."""
    bundle = load_bundle(household(setting))
    real, random = bundle.matcher.templates, np.random.default_rng(0)
    rows = random.integers(len(RESIDENTS), size=people - len(RESIDENTS))
    made = Templates(*(column[rows] for column in real))
    noise = random.standard_normal(made.blocks.shape, np.float32)
    blocks = unit_length(noise.reshape(*made.visibility.shape, -1)) * made.visibility[..., None]
    made = made._replace(blocks=blocks.reshape(noise.shape))
    templates = Templates(*map(np.concatenate, zip(real, made, strict=True)))
    manifest = msgspec.structs.replace(
        bundle.manifest,
        people=(*RESIDENTS, *(f"synthetic {number}" for number in range(len(rows)))),
        threshold=threshold(bundle.manifest.stranger_rate, people),
    )
    return Bundle(manifest, bundle.networks, replace(bundle.matcher, templates=templates))


def empty_room(frame: Pixels) -> Pixels:
    """The clips' own room, from the edges that nobody stands in."""
    width = frame.shape[1]
    strips = frame[:, : width // 4], frame[:, -width // 4 :]
    return np.ascontiguousarray(
        np.hstack([strips[0], strips[0][:, ::-1], strips[1][:, ::-1], strips[1]])
    )


def weathered(scene: Iterator[Pixels]) -> Iterator[Pixels]:
    """With sensor noise, drifting daylight, a lamp's flicker, and a shadow that comes and goes."""
    random = np.random.default_rng(0)
    for count, pixels in enumerate(scene):
        seconds = count / FPS
        light = 0.8 + 0.25 * np.sin(seconds * 0.9) + 0.03 * random.standard_normal()
        shadow = 1 + 0.15 * np.sin(seconds * 0.6) * np.linspace(-1, 1, pixels.shape[1])[:, None]
        noise = _NOISE * random.standard_normal(pixels.shape, np.float32)
        yield np.clip(pixels * (light * shadow).astype(np.float32) + noise, 0, 255).astype(np.uint8)


def creeping_in(room: Pixels, visitor: Pixels, seconds: float) -> Iterator[Pixels]:
    """The visitor's picture slides in from the side, and then stands quite still."""
    width = room.shape[1]
    for shown in np.linspace(0, width, round(seconds * FPS)).astype(int):
        yield np.hstack([visitor[:, width - shown :], room[:, shown:]])


def full_hd(frame: Pixels) -> Pixels:
    return cv2.resize(frame[:360], (1920, 1080))


def five_abreast(frames: list[Pixels], centres: list[int]) -> Pixels:
    """A strip around the face of each of five people."""
    half = frames[0].shape[1] // len(frames) // 2
    return np.hstack([f[:, x - half : x + half] for f, x in zip(frames, centres, strict=True)])
