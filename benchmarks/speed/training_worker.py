"""Times face_recognition, in an interpreter of its own: it imports nothing of facelatch's.

Prints the mean CPU seconds to load and encode each of the photos that are named.
"""

import sys
import time

import face_recognition


def main(paths: list[str]) -> None:
    began = time.process_time()
    for path in paths:
        if not face_recognition.face_encodings(face_recognition.load_image_file(path)):
            sys.exit(f"face_recognition found no face in {path}")
    print((time.process_time() - began) / len(paths))


if __name__ == "__main__":
    main(sys.argv[1:])
