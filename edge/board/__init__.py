"""The Raspberry Pi itself: its boot settings, and setting it up."""
