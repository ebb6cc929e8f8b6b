"""Runs face_recognition, in an interpreter of its own: it imports nothing of facelatch's.

Reads a JSON list of photos on standard input, and saves their distances from each other.
"""

import json
import sys
from typing import Any

import face_recognition
import numpy as np


def encode(path: str) -> Any:
    """Of the face nearest the centre. NaN if there is none."""
    picture = face_recognition.load_image_file(path)
    height, width = picture.shape[:2]

    def offset(box: tuple[int, int, int, int]) -> float:
        top, right, bottom, left = box
        return float(np.hypot(left + right - width, top + bottom - height))

    central = sorted(face_recognition.face_locations(picture), key=offset)[:1]
    if not central:
        return np.full(128, np.nan)
    return face_recognition.face_encodings(picture, central)[0]


def main(output: str) -> None:
    paths = json.load(sys.stdin)
    encodings = np.array([encode(path) for path in paths])
    distances = np.array([face_recognition.face_distance(encodings, one) for one in encodings])
    np.savez(output, paths=paths, distances=distances)


if __name__ == "__main__":
    main(sys.argv[1])
