"""door.toml, table by table. Free of numpy, because the control process reads it."""
