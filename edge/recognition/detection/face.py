"""Where a face is in a frame."""

from dataclasses import dataclass

import numpy as np

from edge.recognition.arrays import Floats


@dataclass(frozen=True)
class Face:
    centre: Floats
    """(x, y) of the box."""
    width: float
    height: float
    landmarks: Floats
    """(5, 2): the eyes, the nose tip and the mouth corners, each pair from the picture's left."""
    confidence: float

    @property
    def box(self) -> tuple[int, int, int, int]:
        left, top = self.centre - (self.width / 2, self.height / 2)
        return round(left), round(top), round(self.width), round(self.height)

    def distance_to(self, other: "Face") -> float:
        """Between the centres, in widths of the wider face."""
        return float(np.hypot(*(self.centre - other.centre))) / max(self.width, other.width)

    def moved(self, transform: Floats) -> "Face":
        """The same face after a (2, 3) similarity transform."""
        linear, shift = transform[:, :2], transform[:, 2]
        zoom = float(np.hypot(*linear[0]))
        return Face(
            linear @ self.centre + shift,
            self.width * zoom,
            self.height * zoom,
            self.landmarks @ linear.T + shift,
            self.confidence,
        )
