"""The small process that owns the pins. Only `relay` touches them."""
