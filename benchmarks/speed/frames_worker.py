"""Times face_recognition, in an interpreter of its own: it imports nothing of facelatch's.

Takes a .npy of BGR frames, and prints CPU seconds per frame at full and at quarter size.
"""

import sys
import time

import face_recognition
import numpy as np
from PIL import Image


def main(path: str) -> None:
    frames = [np.ascontiguousarray(frame[..., ::-1]) for frame in np.load(path)]
    for shrink in (1, 4):
        began, faces = time.process_time(), 0
        for frame in frames:
            small = np.asarray(Image.fromarray(frame).reduce(shrink))
            places = face_recognition.face_locations(small)
            faces += bool(face_recognition.face_encodings(small, places))
        print((time.process_time() - began) / len(frames), faces / len(frames))


if __name__ == "__main__":
    main(sys.argv[1])
