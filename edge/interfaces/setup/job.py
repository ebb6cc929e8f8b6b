"""What every step of the setup works on."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from edge.hardware.pins import Header, mock_header, real_header
from edge.interfaces.setup.draft import Draft
from edge.system.places import Places


@dataclass(frozen=True)
class Job:
    places: Places
    draft: Draft
    mock_gpio: bool
    models: Path | None = None
    before_saving: list[Callable[[], None]] = field(default_factory=list)
    afterwards: list[Callable[[], None]] = field(default_factory=list)
    """Done once door.toml is saved. A step itself changes nothing, so that Ctrl-C is safe."""
    leftovers: ExitStack = field(default_factory=ExitStack)
    """Cleared away however setup ends."""

    def header(self) -> AbstractContextManager[Header]:
        return mock_header() if self.mock_gpio else real_header()
