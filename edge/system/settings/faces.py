"""Which faces count. This is the `[faces]` table of door.toml."""

from enum import StrEnum
from typing import Annotated

import msgspec

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Liveness(StrEnum):
    PASSIVE = "passive"
    """The texture check alone."""
    TURN = "turn"
    """The depth check alone."""
    BOTH = "both"
    OFF = "off"

    @property
    def needs_network(self) -> bool:
        return self in (Liveness.PASSIVE, Liveness.BOTH)

    @property
    def needs_depth(self) -> bool:
        return self in (Liveness.TURN, Liveness.BOTH)


class FacePolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    min_width: Annotated[float, msgspec.Meta(ge=0.03, le=0.9)] = 0.07
    """The narrowest face that counts as near, as a share of the frame's width."""
    zone: tuple[Fraction, Fraction, Fraction, Fraction] = (0, 0, 1, 1)
    """Left, top, right and bottom of the part of the frame where a face's centre must be."""
    liveness: Liveness | None = None
    """Replaces the bundle's mode."""

    def __post_init__(self) -> None:
        left, top, right, bottom = self.zone
        if left >= right or top >= bottom:
            raise ValueError("`zone` must be [left, top, right, bottom], enclosing some area")

    def liveness_for(self, bundle_mode: Liveness) -> Liveness:
        return self.liveness or bundle_mode
