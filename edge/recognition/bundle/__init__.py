"""The one file that the trainer writes and the door runs on."""
