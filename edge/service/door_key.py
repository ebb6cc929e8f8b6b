"""Getting the key of an encrypted door, on a thread that nothing else waits for."""

import time
from pathlib import Path

from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.record import fetch_key
from edge.system.at_rest.source import PATIENCE_SECONDS
from edge.system.errors import FacelatchError

_RETRY_SECONDS = 2.0


class DoorKey:
    """Once it has come, the key stays in memory. So the stick need not stay at the door."""

    def __init__(self, state: Path) -> None:
        self._state = state
        self.trouble: str | None = None
        self.is_missing = FolderCipher(state).lacks_key

    def refresh(self) -> None:
        """After a change of key, which may have brought one, or ended the need for one."""
        if not FolderCipher(self._state).lacks_key:
            self.is_missing, self.trouble = False, None

    def fetch(self, seconds: float = PATIENCE_SECONDS) -> None:
        try:
            fetch_key(self._state, seconds)
        except (FacelatchError, OSError) as error:
            self.trouble = f"no face opens the door without its key: {error}"
        self.refresh()

    def keep_fetching(self) -> None:
        while self.is_missing:
            self.fetch()
            time.sleep(_RETRY_SECONDS)
