"""What an owner can do. Each function takes who is asking, makes the change and records it."""
