"""Keeping only a camera's newest frame, so that a slow reader never works through a backlog."""

import threading
from collections.abc import Iterator

from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import CameraError

_WARM_UP_SECONDS = 10.0
_STALL_SECONDS = 3.0


class NewestFrames:
    """Drains `frames` on a thread. Iterating gives no frame twice, and raises what they raise."""

    def __init__(self, frames: Iterator[Frame], stall_seconds: float = _STALL_SECONDS) -> None:
        self._stall_seconds = stall_seconds
        self._patience = _WARM_UP_SECONDS
        self._changed = threading.Condition()
        self._frame: Frame | None = None
        self._ending: Exception | None = None
        threading.Thread(target=self._drain, args=(frames,), name="camera", daemon=True).start()

    def __iter__(self) -> Iterator[Frame]:
        return self

    def __next__(self) -> Frame:
        with self._changed:
            self._changed.wait_for(lambda: self._frame or self._ending, self._patience)
            frame, self._frame = self._frame, None
            if frame is None:
                raise self._ending or CameraError(
                    f"the camera sent no frame for {self._patience:g} s. Check its connection."
                )
        self._patience = self._stall_seconds
        return frame

    def _drain(self, frames: Iterator[Frame]) -> None:
        while self._ending is None:
            try:
                frame, ending = next(frames), None
            except Exception as error:  # noqa: BLE001 - raised again in the reader, StopIteration too
                frame, ending = None, error
            with self._changed:
                # A stream that doubles its frames must not hide each new one behind its copy.
                if frame and not (frame.is_stale and self._frame and not self._frame.is_stale):
                    self._frame = frame
                self._ending = ending
                self._changed.notify()
