"""`facelatch demo`: the real trainer and the real daemon, on sample faces and mock pins."""
