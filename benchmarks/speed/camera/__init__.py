"""A stand-in for the camera, kept apart so that it can go first on a daemon's path."""
