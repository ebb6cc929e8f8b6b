"""Error rates of the door's own code, on households drawn from a labelled folder."""
