"""From pictures of a person to their template. The trainer and the door both enrol this way."""
