"""Each paper's own experiments."""
