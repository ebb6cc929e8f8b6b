"""Rebuilds the shipped statistics. Run it after any change to detection, alignment or features."""

from pathlib import Path

import typer

from calibration.background.build import build_background
from calibration.background.cameras import CAMERAS
from calibration.background.crowd import background_albums, photograph
from calibration.background.learn import Crowd
from calibration.background.statistics import GRID, SHIPPED, Shipped
from calibration.networks.sources import DETECTOR, VERIFIER, ModelStore
from edge.recognition.bundle.archive import FrontEnd
from edge.recognition.detection.detect import Detector
from edge.recognition.features.sample import Sampler, Samples


def rebuild(lfw: Path, models: Path | None = None, output: Path = SHIPPED) -> None:
    store = ModelStore(models)
    detector, sample = Detector(store.onnx(DETECTOR)), Sampler(store.onnx(VERIFIER), FrontEnd.GABOR)
    shots = photograph(background_albums(lfw), detector, CAMERAS.values(), sample)
    crowd = Crowd([Samples.join(samples) for samples in shots.by_camera], shots.people)
    blind = [samples._replace(embeddings=samples.embeddings[:, :0]) for samples in crowd.by_camera]
    alone = build_background(Crowd(blind, crowd.people), GRID)
    Shipped(build_background(crowd, GRID), alone.strangers, alone.resident_scores).save(output)
    print(f"Wrote {output} from {len(crowd.people)} photos of {len(set(crowd.people))} people.")


if __name__ == "__main__":
    typer.run(rebuild)
