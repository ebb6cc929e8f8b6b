"""What every step of the setup works on."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from edge.board.setup.draft import Draft
from edge.control.pins import Header, mock_header, real_header
from edge.places import Places


@dataclass(frozen=True)
class Job:
    places: Places
    draft: Draft
    mock_gpio: bool

    def header(self) -> AbstractContextManager[Header]:
        return mock_header() if self.mock_gpio else real_header()
