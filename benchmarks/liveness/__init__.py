"""Presentation attack detection, against synthetic attacks and real live faces."""
