"""What the door keeps on disk: the rules and their change log, faces and the journal."""
