"""From an aligned face to the features that are compared."""
