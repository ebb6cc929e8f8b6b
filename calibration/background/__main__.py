"""Rebuilds the shipped statistics. Run it after any change to detection, alignment or features."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import typer

from calibration.background.build import build_background
from calibration.background.cameras import CAMERAS
from calibration.background.crowd import Crowd, background_albums, photograph
from calibration.background.statistics import GRID, SHIPPED
from calibration.networks.sources import DETECTOR, VERIFIERS, ModelStore
from edge.domain.verdict import Reason
from edge.recognition.arrays import Pixels
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.face import Face
from edge.recognition.features.kinds import FrontEnd
from edge.recognition.features.sample import Sampler, Samples

_LIBRARIES = ("facelatch", "numpy", "onnxruntime", "opencv-python-headless", "scikit-learn")


def rebuild(lfw: Path, models: Path | None = None, output: Path = SHIPPED) -> None:
    """OUTPUT is a folder, which gets one file for each verifier."""
    store = ModelStore(models)
    networks = {**{name: store.onnx(model) for name, model in VERIFIERS.items()}, "none": None}
    samplers = [Sampler(network, FrontEnd.GABOR) for network in networks.values()]

    def measure(pixels: Pixels, face: Face) -> list[Samples] | Reason:
        results = [sample(pixels, face) for sample in samplers]
        usable = [result for result in results if isinstance(result, Samples)]
        return usable or Reason(str(results[0]))

    detector = Detector(store.onnx(DETECTOR))
    shots = photograph(background_albums(lfw), detector, CAMERAS.values(), measure)
    for place, (name, network) in enumerate(networks.items()):
        by_camera = [Samples.join([shot[place] for shot in camera]) for camera in shots.by_camera]
        origin = {
            "command": "python -m calibration.background LFW",
            "data": "Labeled Faces in the Wild, the people whose names have an even CRC-32",
            "network_sha256": hashlib.sha256(network).hexdigest() if network else "",
            **{library: version(library) for library in _LIBRARIES},
        }
        background = build_background(
            Crowd(by_camera, shots.people), None if network else GRID, origin
        )
        background.save(output / f"{name}.npz")
        print(f"Wrote {output / name}.npz from {len(shots.people)} photos.")


if __name__ == "__main__":
    typer.run(rebuild)
