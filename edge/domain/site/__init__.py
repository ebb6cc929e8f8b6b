"""Many doors with one roster. The hub alone changes it, and each door keeps a copy of its part."""
