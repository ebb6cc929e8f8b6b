"""Drawing households. A draw depends on the files and the seed alone, never on a matcher."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.photos.album import Album
from calibration.wording import counted
from edge.system.errors import FacelatchError

HOUSEHOLD = 10
PHOTOS_EACH = 4

Draw = dict[str, list[Path]]
"""The files that each resident enrols with. Every other file is a visit."""


@dataclass(frozen=True)
class Plan:
    household: int = HOUSEHOLD
    photos_each: int = PHOTOS_EACH
    draws: int = 30
    seed: int = 0
    spare_files: int = 1
    """The fewest that a resident must have left to visit with."""

    def draw(self, album: Album) -> list[Draw]:
        candidates = _with_at_least(album, self.photos_each + self.spare_files)
        draws = []
        for seed in range(self.seed, self.seed + self.draws):
            random = np.random.default_rng(seed)
            draw = {}
            for person in sorted(random.choice(len(candidates), self.household, replace=False)):
                paths = album.files[candidates[person]]
                chosen = random.choice(len(paths), self.photos_each, replace=False)
                draw[candidates[person]] = [paths[index] for index in sorted(chosen)]
            draws.append(draw)
        return draws


def fit_sizes(album: Album, household: int | None, photos_each: int | None) -> tuple[int, int]:
    """A size that was not asked for shrinks to suit the folder. One that was must be met."""
    people, most = len(album.files), max(map(len, album.files.values()), default=0)
    if people < 2 or most < 2:
        raise FacelatchError(
            "no household can be drawn: that takes a resident with two readable files, and a "
            f"stranger. Found {counted(people, 'person')}, with at most {counted(most, 'file')} "
            f"each, and left out {counted(len(album.left_out), 'file')}. Put each person's photos "
            "in a folder of their own."
        )
    photos_each = photos_each or min(PHOTOS_EACH, most - 1)
    if photos_each >= most:
        raise FacelatchError(
            f"nobody has {photos_each} files to enrol and one more to visit with. "
            f"Use --photos-each {most - 1} or fewer."
        )
    largest = min(len(_with_at_least(album, photos_each + 1)), people - 1)
    household = household or min(largest, HOUSEHOLD if people > HOUSEHOLD else (people + 1) // 2)
    if household > largest:
        raise FacelatchError(
            f"a household of {household:,} cannot be drawn: each resident needs "
            f"{photos_each + 1} files, and someone must be left as a stranger. "
            f"Use --household {largest} or fewer."
        )
    return household, photos_each


def _with_at_least(album: Album, files: int) -> list[str]:
    return [name for name, paths in album.files.items() if len(paths) >= files]
