"""A pretend Pi, on which the real program runs."""
