"""Which pictures train, and which test."""

from typing import NamedTuple

import numpy as np

from calibration.subpattern import Labels


class Split(NamedTuple):
    train: Labels
    test: Labels


def random_splits(people: Labels, each: int, repeats: int, seed: int = 0) -> list[Split]:
    """Split n has the seed `seed` + n, so it can be repeated alone."""
    orders = (np.random.default_rng(seed + n).permutation(len(people)) for n in range(repeats))
    return [split_in_order(people, each, order) for order in orders]


def split_in_order(people: Labels, each: int, order: Labels) -> Split:
    """The first `each` of every person's pictures, as `order` lists them, train."""
    grouped = order[np.argsort(people[order], kind="stable")]
    place = np.arange(len(people)) - np.searchsorted(people[grouped], people[grouped])
    return Split(np.sort(grouped[place < each]), np.sort(grouped[place >= each]))
