"""People, credentials, schedules, events and the door's state machine. Pure: no I/O, no numpy."""
