"""From an aligned face to scores: who it is, and whether it is alive."""
