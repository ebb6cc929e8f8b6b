"""Which classic front end and grid serve best without a network. On the background people only."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

from calibration.background.cameras import CAMERAS
from calibration.background.crowd import background_albums, photograph
from calibration.background.learn import learn_nuisance
from calibration.background.statistics import SHRINKAGE
from calibration.networks.sources import DETECTOR, ModelStore
from calibration.subpattern import Labels, measure_scatter, solve
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.detection.align import cut_chip
from edge.recognition.detection.detect import Detector
from edge.recognition.features.front_ends import gabor, haar, pixels
from edge.recognition.features.projection import cut_blocks

GRIDS = ((1, 1), (2, 1), (2, 2), (4, 2), (5, 5), (10, 5))
KEPT_SHARES = ((0.2, 0.2), (0.4, 0.4), (0.64, 0.8), (1, 1))
TRIED_CAMERAS = ("as taken", "webcam", "side light")


def compare(lfw: Path, models: Path | None = None) -> None:
    """Same-person pairs missed, in %, where 1 stranger pair in 1,000 passes."""
    detector = Detector(ModelStore(models).onnx(DETECTOR))
    cameras = [CAMERAS[name] for name in TRIED_CAMERAS]
    albums = background_albums(lfw)
    shots = photograph(
        albums, detector, cameras, lambda photo, face: cut_chip(photo, face.landmarks)
    )
    chips, people = shots.by_camera, shots.people
    for front_end in (pixels, haar, gabor):
        maps = np.array([[front_end(chip) for chip in column] for column in chips])
        for first, second in zip(*(_fold(maps, people, half) for half in (0, 1)), strict=True):
            print(f"{front_end.__name__:7} {first[0]}  {50 * (first[1] + second[1]):.1f}")


def _fold(maps: Floats, people: Labels, half: int) -> Iterator[tuple[str, float]]:
    """Fit on one half of the people, and measure on the other."""
    fitting = people % 2 == half
    nuisance = learn_nuisance(maps[:, fitting], people[fitting])
    known, _ = nuisance.split(np.concatenate(maps[:, fitting]))
    unseen = [nuisance.split(column[~fitting])[0] for column in maps]
    for grid in GRIDS:
        scatter = measure_scatter(known, np.tile(people[fitting], len(maps)), grid)
        rows, columns = cut_blocks(known[:1], grid).shape[-2:]
        for left, right in KEPT_SHARES:
            size = max(1, round(left * rows)), max(1, round(right * columns))
            project = solve(scatter, size, SHRINKAGE)
            missed = [_missed(unit_length(project(part)), people[~fitting]) for part in unseen]
            yield f"grid {grid[0]}×{grid[1]}, keeping {size[0]}×{size[1]}", float(np.mean(missed))


def _missed(features: Floats, people: Labels) -> float:
    cosines, same = features @ features.T, people[:, None] == people
    pairs = np.nonzero(same & ~np.eye(len(people), dtype=bool))
    weights = 1 / np.bincount(people)[people[pairs[0]]]  # or the famous few would decide
    return float(np.average(cosines[pairs] <= np.quantile(cosines[~same], 0.999), weights=weights))


if __name__ == "__main__":
    typer.run(compare)
