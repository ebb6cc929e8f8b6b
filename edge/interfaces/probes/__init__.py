"""Trials of the camera, the pins and the networks, for setup and the doctor."""
