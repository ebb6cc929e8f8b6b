"""Spreadsheets as people save them, to and from the plain rows that the door deals in."""
