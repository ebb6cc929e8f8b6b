"""Sp-(2D)²LDA at the door: cut a map into blocks, and give each its own ZᵀAX."""

from dataclasses import dataclass

from edge.recognition.arrays import Floats


def cut_blocks(maps: Floats, grid: tuple[int, int]) -> Floats:
    """(count, rows, columns, channels) to one matrix per block: (count, *grid, m, n).

    With one channel a block's matrix is the block itself; with more, positions by channels.
    """
    count, rows, columns, channels = maps.shape
    down, across = grid
    if rows % down or columns % across:
        raise ValueError(f"a {down}×{across} grid does not divide {rows}×{columns}")
    tiles = maps.reshape(count, down, rows // down, across, -1).transpose(0, 1, 3, 2, 4)
    width = channels if channels > 1 else columns // across
    return tiles.reshape(count, down, across, -1, width)


@dataclass(frozen=True)
class Projection:
    left: Floats
    """Z for each block of the grid, (down, across, m, g)."""
    right: Floats
    """X for each block of the grid, (down, across, n, d)."""
    overlapping: bool = False
    """Every block is the whole map, and its Z is zero outside the sub-pattern."""

    def __call__(self, maps: Floats) -> Floats:
        """(count, blocks × g × d)."""
        down, across = (1, 1) if self.overlapping else self.left.shape[:2]
        blocks = cut_blocks(maps, (down, across))
        features: Floats = self.left.swapaxes(2, 3) @ blocks @ self.right
        return features.reshape(len(maps), -1)
