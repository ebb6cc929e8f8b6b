"""Synthetic prints, screens and swaps, against a door that serves by day and night."""

from collections.abc import Iterator

from benchmarks.flat_attacks import flat_attack, kind_of, swap
from benchmarks.liveness.material import TURNING_CLIP, Material, shows_depth
from benchmarks.liveness.tally import Tally
from benchmarks.screen_attacks import screen_attack
from benchmarks.staging import Scene
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.system.settings.faces import FacePolicy, Liveness

PRINTS, SCREENS, SWAPS = 1800, 500, 200
CAREFUL_PRINTS, CAREFUL_SCREENS = 165, 20
_CAREFUL_SEEDS = 30_000  # those below have helped to set the limits, in both halves

Films = Iterator[tuple[str, Iterator[Frame]]]
"""Each with its row in the tally."""


def prints_and_screens(material: Material) -> None:
    _try_all(material, _ordinary_films(material), "Synthetic attacks")


def careful_prints_and_screens(material: Material) -> None:
    _try_all(material, _careful_films(material), "Careful synthetic attacks")


def _ordinary_films(material: Material) -> Films:
    for number in range(min(PRINTS, material.limit)):
        seed = material.first_seed + number
        picture, scene, light = material.cast(seed)
        yield f"print, {kind_of(seed)[0]}", flat_attack(picture, scene, seed, light)
        if number < SCREENS:
            yield "screen", screen_attack(picture, seed, light)


def _careful_films(material: Material) -> Films:
    for number in range(min(CAREFUL_PRINTS, material.limit)):
        seed = material.first_seed + _CAREFUL_SEEDS + number
        picture, scene, light = material.cast(seed)
        yield f"print, {kind_of(seed)[1]}", flat_attack(picture, scene, seed, light, careful=True)
        if number < CAREFUL_SCREENS:
            yield "screen", screen_attack(picture, seed, light, careful=True)


def _try_all(material: Material, films: Films, title: str) -> None:
    """The door opens only after the depth check, so only what passes that is shown to it."""
    judge, tally = Judge(material.household, FacePolicy(), infrared=True), Tally()
    for row, film in films:
        frames = list(film)
        solid = shows_depth(material.detector, frames)
        tally.add(row, "passed the depth check", solid)
        tally.add(row, "opened", solid and decide(judge, frames).person is not None)
    tally.show(title)


def swaps(material: Material) -> None:
    """A live stranger moves, and then raises a resident's print."""
    door = Judge(material.household, FacePolicy(), infrared=True)
    unguarded = Judge(material.household, FacePolicy(liveness=Liveness.OFF))
    turner = Scene.of(material.detector, list(read_frames(material.data / TURNING_CLIP)))
    tally = Tally()
    for seed in range(material.first_seed, material.first_seed + min(SWAPS, material.limit)):
        picture, scene, light = material.cast(seed)
        frames = list(swap(picture, turner if seed % 2 else scene, seed, 2.0, light))
        tally.add("swap", "opened", decide(door, frames).person is not None)
        if seed % 10 < 2:
            tally.add("swap", "with liveness off", decide(unguarded, frames).person is not None)
    tally.show("Synthetic swaps")
