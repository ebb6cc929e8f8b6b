"""Faults, kills and long runs. The tests run the same code on a small scale."""
