"""The bundle that the door runs, and its copy in the state directory."""

import shutil
from pathlib import Path

from edge.bundle.archive import Manifest, read_archive
from edge.errors import BundleError
from edge.private import write_private

INSTALLED = "installed.bundle"


class RunningBundle:
    def __init__(self, given: Path | None, state: Path) -> None:
        self._installed = state / INSTALLED
        if given is None and not self._installed.exists():
            raise BundleError(
                f"no bundle is installed in {state}. Name one from `facelatch train`: "
                "facelatch run BUNDLE."
            )
        self.path = given.absolute() if given else self._installed

    def check(self) -> Manifest:
        return read_archive(self.path)[0]

    def install(self, loaded: Manifest) -> None:
        """Keep the bundle that the vision process has loaded, and run on the copy from now on."""
        if loaded.demo or self.path == self._installed:
            return
        try:
            with self.path.open("rb") as original, write_private(self._installed) as copy:
                shutil.copyfileobj(original, copy)
                # Checked after copying and before the copy takes the old bundle's place.
                if self.check() != loaded:
                    raise BundleError(f"bundle {self.path} changed as it was loading. Run again.")
        except OSError as error:
            raise BundleError(
                f"cannot install {self.path} in {self._installed.parent}: {error.strerror}."
            ) from error
        self.path = self._installed
