"""One picture from a camera or a clip."""

from dataclasses import dataclass

from edge.recognition.arrays import Pixels


@dataclass(frozen=True)
class Frame:
    pixels: Pixels
    time: float
    """Seconds: `time.monotonic()` at capture for a camera, or a clip's own clock."""
    is_held: bool = False
    """A photo shown once more on purpose. It counts, and nothing in it needs measuring again."""
    is_footage: bool = False
    """From a camera or a clip. Those can freeze, so a face counts only while it changes."""
    is_stale: bool = False
    """The camera has sent this very picture before, or may have had it left in a buffer."""
