"""`facelatch doctor`: what is wrong with a door, and the remedy. It never claims the relay."""
