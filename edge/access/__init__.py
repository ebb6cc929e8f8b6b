"""Who may enter, how and when. Pure, and free of numpy."""
