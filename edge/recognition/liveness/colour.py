"""Taking the light's colour out of a picture, and noticing when no other colour is left."""

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels

_THUMBNAIL = (128, 96)
_CELLS = (32, 24)  # averaging leaves little of the sensor's colour noise
_CLIPPED = 250
_MIN_CELLS = 30
_MIN_COLOUR = 0.011  # of the mean brightness
_ROUNDING = 0.6  # grey levels of false colour that compression leaves in a dark picture
_X, _Y = (axis.ravel() for axis in np.meshgrid(*(np.linspace(-1, 1, side) for side in _CELLS)))


def is_grey(pixels: Pixels) -> bool:
    """Grey, whatever its tint: each place's colour follows from its brightness alone, or from its
    distance to the centre, as behind a lens with no infrared filter."""
    small = _thumbnail(pixels)
    # A tint clips one channel before the others, which would pass for a second colour.
    clipped = 255 - cv2.inRange(small, np.zeros(3), np.full(3, float(_CLIPPED)))
    usable = cv2.resize(clipped, _CELLS, interpolation=cv2.INTER_AREA).ravel() == 0
    cells = cv2.resize(small.astype(np.float32), _CELLS, interpolation=cv2.INTER_AREA)
    colours = cells.reshape(-1, 3)[usable].astype(float)
    if len(colours) < _MIN_CELLS:
        return False
    level = colours.mean(axis=1) / 255
    terms = np.column_stack([np.vander(level, 4), level * (_X**2 + _Y**2)[usable]])
    rest = colours - terms @ np.linalg.lstsq(terms, colours, rcond=None)[0]
    return bool(rest.std() < max(_MIN_COLOUR * colours.mean(), _ROUNDING))


def white_balance(pixels: Pixels) -> Floats:
    """Gains for blue, green and red that make the picture's mean grey (the grey-world rule)."""
    mean = np.array(cv2.mean(_thumbnail(pixels))[:3]) + 1
    return np.asarray(mean[1] / mean)


def _thumbnail(pixels: Pixels) -> Pixels:
    return cv2.resize(pixels, _THUMBNAIL, interpolation=cv2.INTER_NEAREST)
