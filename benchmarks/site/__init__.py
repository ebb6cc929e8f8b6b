"""A site's speed and its endurance, against a real nats-server. Linux only."""
