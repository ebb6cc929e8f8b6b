"""From features to scores against the enrolled people."""
