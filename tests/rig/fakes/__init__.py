"""Stand-ins for a Pi's libraries. On PYTHONPATH, this folder serves whole processes."""
