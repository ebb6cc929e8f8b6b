"""Removing every trace of those who are forgotten. It is tried again until it succeeds."""

from pathlib import Path

from msgspec.structs import replace

from edge.domain.changes import DOOR_ITSELF
from edge.domain.rules import Rules
from edge.service.gallery import Gallery
from edge.service.live_rules import LiveRules
from edge.store import upgrade_copy
from edge.store.journal import Journal, JournalError
from edge.store.journal_writer import JournalWriter
from edge.system.errors import FacelatchError

_MOST_SNAPSHOTS = 2000  # about 10 MB


class Eraser:
    def __init__(
        self,
        state: Path,
        live: LiveRules,
        gallery: Gallery,
        journal: Journal,
        writer: JournalWriter,
    ) -> None:
        self._state = state
        self._live = live
        self._gallery = gallery
        self._journal = journal
        self._writer = writer
        self._screened: tuple[dict[str, str | None], set[bytes]] = {}, set()
        self.failure: str | None = None

    def erase(self) -> None:
        """Sets or clears `failure`."""
        with self._gallery.lock:
            try:
                if erasing := self._live.rules.erasing:
                    self._erase(erasing)
                self.failure, self._screened = None, ({}, set())
            except (FacelatchError, OSError) as error:
                self.failure = f"a forgotten person is refused, but not yet erased: {error}"

    def _erase(self, erasing: dict[str, str | None]) -> None:
        def done(rules: Rules) -> Rules:
            return replace(
                rules, erasing={k: v for k, v in rules.erasing.items() if k not in erasing}
            )

        self._gallery.refusals.clear()  # any of them may show someone who is forgotten
        self._gallery.visitors.clear()
        self._live.rewrite()
        upgrade_copy.discard(self._state)
        others = self._snapshots_of_others(erasing)
        self._gallery.erase(self._live.rules)
        if not self._writer.flush():
            raise JournalError(self._writer.failure or "the journal is busy.")
        self._journal.erase(erasing, others.__contains__)
        self._live.change(DOOR_ITSELF, "erased", done)

    def _snapshots_of_others(self, erasing: dict[str, str | None]) -> set[bytes]:
        """Remembered for a second attempt, which may no longer have their templates."""
        if self._screened[0] != erasing:
            self._writer.flush()
            snapshots = self._journal.unidentified_pictures(_MOST_SNAPSHOTS)
            faces = [face for face in erasing.values() if face]
            can_compare = snapshots and len(faces) == len(erasing)
            others = self._gallery.showing_others(snapshots, faces) if can_compare else set()
            self._screened = erasing, others
        return self._screened[1]
