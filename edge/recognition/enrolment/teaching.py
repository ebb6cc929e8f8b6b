"""Moving a template towards pictures that an owner has taught it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.domain.teaching import MOST_TAUGHT
from edge.recognition.arrays import Floats
from edge.recognition.features.encoder import Features
from edge.recognition.scoring.levels import Levels
from edge.recognition.scoring.matcher import Matcher
from edge.recognition.scoring.templates import Templates

UNTAUGHT_WEIGHT = 3.0
"""The untaught template counts as this many pictures. With fewer, other conditions suffer."""
LARGEST_SHARE = 0.5
"""Of all the taught pictures together, so that a face never drifts from its enrolment."""

_MOST_RIVALS = 3


def taught_template(
    untaught: Templates, pictures: Features, weight: float = UNTAUGHT_WEIGHT
) -> Templates:
    """One row from one row, so matching costs the same however much a face was taught.

    It needs none of the pictures behind `untaught`: their mean is its direction, at the length
    that `averaging` records.
    """
    count = len(pictures.blocks)
    share = min(count / (count + weight), LARGEST_SHARE)
    directions = untaught.blocks.reshape(pictures.blocks[:1].shape) / untaught.visibility[..., None]
    mean = Features(
        blocks=directions * (1 - untaught.averaging[0]),
        visibility=untaught.visibility,
        signatures=np.zeros_like(pictures.signatures[:1]),  # no part of a template
        nuisance=untaught.nuisance,
        flaws=untaught.flaws,
        occlusion=untaught.occlusion,
        crowding=untaught.crowding,
    )
    joined = Features(*map(np.concatenate, zip(mean, pictures, strict=True)))
    return Templates.of(joined, np.array([[1 - share, *[share / count] * count]], np.float32))


def most_varied(signatures: Floats, new: int) -> Sequence[int]:
    """The rows to keep, oldest first. The last `new` are being taught, and are dropped last.

    The picture that is most like another adds least. Of two such, the older goes.
    """
    likeness = signatures @ signatures.T
    likeness = (likeness + likeness.T) / 2  # exactly symmetric, so that a pair ties
    np.fill_diagonal(likeness, -1)
    kept = list(range(len(signatures)))
    while len(kept) > MOST_TAUGHT:
        older = [row for row in kept if row < len(signatures) - new] or kept
        kept.remove(older[int(likeness[np.ix_(older, kept)].max(axis=1).argmax())])
    return kept


class Doubts(NamedTuple):
    differs: bool
    """The picture is unlike the person."""
    resembles: list[int]
    """The rows of the people whom it is more like, the likeliest first."""


def doubts_about(pictures: Features, matcher: Matcher, person: int) -> list[Doubts]:
    """For each picture. `person` is their row among the matcher's templates."""
    same = Levels.of(matcher.encoder).same
    return [
        Doubts(
            bool(cosines[person] < same),
            [
                int(row)
                for row in np.argsort(-cosines)[:_MOST_RIVALS]
                if row != person and cosines[row] >= max(cosines[person], same)
            ],
        )
        for cosines in matcher.templates.cosines(pictures)
    ]
