"""What one taught picture does to refusals, and to the stranger rate."""
