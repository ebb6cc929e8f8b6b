"""What faces in general look like: the aggregates that ship with the trainer, and their making."""
