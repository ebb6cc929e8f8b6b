"""Small copies of aligned faces."""

import cv2

from edge.recognition.arrays import Pixels

SIDE = 72


def thumbnail(chip: Pixels) -> bytes:
    """As JPEG."""
    small = cv2.resize(chip, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()
