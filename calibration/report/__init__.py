"""Putting results into words and pages."""
