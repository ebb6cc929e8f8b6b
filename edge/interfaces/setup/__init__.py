"""`facelatch setup`: questions in, door.toml out."""
