"""The installed bundle, which is the only place on the device that holds templates."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.domain.rules import Rules
from edge.recognition.bundle.archive import Manifest, read_archive, read_manifest
from edge.service.refit import Newcomer, Refit, Refitted, refit
from edge.store.portraits import albums_of
from edge.system.errors import BundleError
from edge.system.places import Places
from edge.system.private import move_durably, scratch_folder, shredding
from edge.system.settings.faces import FacePolicy


class Bundles:
    def __init__(self, places: Places, faces: FacePolicy) -> None:
        self._places = places
        self._faces = faces
        self.check: Callable[[Manifest], None] = lambda manifest: None
        """Raises unless this door may run on such a bundle."""

    def people(self) -> tuple[str, ...] | None:
        """None while no manifest can be read."""
        try:
            return read_manifest(self._places.bundle).people
        except BundleError:
            return None

    def is_sound(self) -> bool:
        try:
            read_archive(self._places.bundle)
        except BundleError:
            return False
        return True

    @contextmanager
    def fitted(
        self, source: Path, rules: Rules, newcomer: Newcomer | None = None
    ) -> Iterator[tuple[Path, Refitted]]:
        """A copy that is known to run: less the forgotten, and plus those added at the door."""
        people = set(read_manifest(source).people)
        replaced = {newcomer.name} if newcomer else set()
        # A face that the owner took here must never give way to an older one of the same name.
        settled = people if source == self._places.bundle else set()
        albums = albums_of(self._places, rules.people.keys() - settled - replaced)
        without = frozenset({*filter(rules.has_forgotten, people), *replaced, *albums})
        with scratch_folder(self._places.state) as folder:
            draft = folder / "bundle"
            yield draft, refit(Refit(source, draft, self._faces, without, albums, newcomer))

    def swap_in(self, draft: Path) -> None:
        with shredding(self._places.bundle):
            move_durably(draft, self._places.bundle)
