"""The parts of systemd/install.sh that are written in Python."""
