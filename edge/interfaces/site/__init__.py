"""The link between a hub and its doors, over NATS. It runs in the remote process."""
