"""Reading buttons and contacts. Polled, because a missed edge must not cost someone the way out."""

from collections.abc import Callable, Iterator

POLL_SECONDS = 0.015
_STEADY_SECONDS = 0.025


class Switches:
    def __init__(self, readers: dict[str, Callable[[], bool | None]]) -> None:
        """A reader gives None while its pin is not claimed."""
        self._readers = readers
        self._latest: dict[str, tuple[bool, float]] = {}
        self._settled: dict[str, bool] = {}

    def changes(self, now: float) -> Iterator[tuple[str, bool]]:
        """Each new level that has stopped bouncing, the first included."""
        for name, read in self._readers.items():
            if (active := read()) is None:
                continue
            if name not in self._latest or self._latest[name][0] != active:
                self._latest[name] = active, now
            if now - self._latest[name][1] >= _STEADY_SECONDS and self._settled.get(name) != active:
                self._settled[name] = active
                yield name, active
