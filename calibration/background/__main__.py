"""Rebuilds the shipped statistics. Run it after any change to detection, alignment or features."""

from pathlib import Path

import typer

from calibration.background.cameras import CAMERAS
from calibration.background.crowd import photograph
from calibration.background.learn import Crowd, learn_statistics
from calibration.background.statistics import SHIPPED, Background
from calibration.background.stranger_fit import FUSED, LDA_ALONE, fit_stranger_model
from calibration.background.trials import run_trials
from calibration.networks.sources import DETECTOR, VERIFIER, ModelStore
from edge.faces.detect import Detector
from edge.match.sample import Sampler, Samples


def rebuild(lfw: Path, models: Path | None = None, output: Path = SHIPPED) -> None:
    store = ModelStore(models)
    detector, sample = Detector(store.onnx(DETECTOR)), Sampler(store.onnx(VERIFIER))
    by_camera, people = photograph(lfw, detector, CAMERAS.values(), sample)
    crowd = Crowd([Samples.join(samples) for samples in by_camera], people)
    trials = run_trials(crowd, list(CAMERAS))
    fused, alone = (fit_stranger_model(trials, recipe) for recipe in (FUSED, LDA_ALONE))
    Background(learn_statistics(crowd), fused, alone).save(output)
    print(
        f"Wrote {output} from {len(crowd.people)} photos of {len(set(crowd.people))} people, "
        f"at {len(trials)} kinds of door."
    )


if __name__ == "__main__":
    typer.run(rebuild)
