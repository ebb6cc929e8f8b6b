"""The board: relay, switches, readers, lights and boot settings. Only `pins` touches a pin."""
