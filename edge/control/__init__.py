"""The small process that owns the pins, supervises the others and serves the control socket."""
