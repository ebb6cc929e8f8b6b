"""One picture from a camera or a clip."""

from dataclasses import dataclass

from edge.recognition.arrays import Pixels


@dataclass(frozen=True)
class Frame:
    pixels: Pixels
    time: float
    """Seconds: `time.monotonic()` at capture for a camera, or a clip's own clock."""
    is_repeat: bool = False
    """It is the frame before once more, so nothing in it needs measuring again."""
