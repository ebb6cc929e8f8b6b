"""The live view. It costs nothing unless someone is looking."""

import math
from collections.abc import Iterable

from edge.domain.live_view import FaceInView, View
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.detect import shrink
from edge.recognition.detection.face import Face
from edge.recognition.detection.motion import is_dark
from edge.recognition.detection.snapshot import as_jpeg

_PERIOD = 0.19
_WIDEST = 640


class Viewfinder:
    def __init__(self) -> None:
        self.wanted_until = -math.inf
        self._shown_at = -math.inf

    def is_due(self, frame: Frame) -> bool:
        return self._shown_at + _PERIOD <= frame.time <= self.wanted_until

    def view(self, frame: Frame, faces: Iterable[tuple[Face, str | None, str | None]]) -> View:
        """Each face comes with who it is, or why it is refused."""
        self._shown_at = frame.time
        height, width = frame.pixels.shape[:2]
        labelled = []
        for face, person, refusal in faces:
            left, top, across, down = face.box
            box = left / width, top / height, across / width, down / height
            labelled.append(FaceInView(box, person, refusal))
        zoom = min(1, _WIDEST / max(width, height))
        small = shrink(frame.pixels, round(width * zoom), round(height * zoom))
        return View(frame.time, as_jpeg(small, quality=70), tuple(labelled), is_dark(small))
