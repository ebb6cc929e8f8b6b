"""From the scores of many frames to one verdict."""
