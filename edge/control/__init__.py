"""The small process that owns the pins. Only `pins` touches them."""
