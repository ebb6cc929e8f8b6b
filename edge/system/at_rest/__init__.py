"""Encryption at rest: faces and secrets on the card, under a key that is kept off it."""
