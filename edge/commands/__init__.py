"""The owner's commands: client -> socket -> office -> the store and the running door."""
