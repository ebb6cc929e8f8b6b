"""What a client may ask of the door, and the answers. One JSON line each way."""
