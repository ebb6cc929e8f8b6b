"""The child process that owns the camera and the networks. It reports, and decides nothing."""
