"""Runs OpenCV's Fisherfaces and LBPH, in an interpreter that has opencv-contrib-python-headless.

Takes an .npz of `grey`, `people` and `training` (one mask for each split), and prints JSON.
"""

import json
import sys
import time
from typing import Any

import cv2
import numpy as np


def trial(name: str, grey: Any, people: Any, training: Any) -> tuple[float, float]:
    """The accuracy, and the fit's seconds of processor time. All settings are OpenCV's own."""
    model = getattr(vars(cv2)["face"], f"{name}FaceRecognizer_create")()
    start = time.process_time()
    model.train(list(grey[training]), people[training].astype(np.int32))
    seconds = time.process_time() - start
    guesses = [model.predict(picture)[0] for picture in grey[~training]]
    return float(np.mean(guesses == people[~training])), seconds


def main(path: str) -> None:
    cv2.setNumThreads(1)
    with np.load(path) as job:
        grey, people, masks = job["grey"], job["people"], job["training"]
    results = {name: [trial(name, grey, people, m) for m in masks] for name in ("Fisher", "LBPH")}
    print(json.dumps(results))


if __name__ == "__main__":
    main(sys.argv[1])
