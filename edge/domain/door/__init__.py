"""The door's state machine. Pure: what happens and the time in, levels and events out."""
