"""Requests that turn encryption at rest on and off, or change its key.

`ChooseKey` comes first, and `ConvertFiles` last. In between, the client converts door.toml, which
the door may not write.
"""

from edge.service.messages.base import Request
from edge.system.at_rest.source import KeySource


class ChooseKey(Request, frozen=True):
    source: KeySource | None = None
    """None turns encryption off."""
    key_is_lost: bool = False


class ConvertFiles(Request, frozen=True):
    """Writes a line to the attached file as it starts on each kind of file."""

    key_is_lost: bool = False
    """Whatever is under a missing key is deleted."""
