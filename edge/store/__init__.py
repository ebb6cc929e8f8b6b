"""What the door keeps on its card: the rules, the journal and the installed bundle."""
