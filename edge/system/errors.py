"""Errors that a user can act on."""


class FacelatchError(Exception):
    """Its message is one line that names the cause and the remedy. Shown without a traceback."""


class BundleError(FacelatchError):
    """The bundle is missing, damaged or of an unknown format."""


class UnreadableError(FacelatchError):
    """A file is no usable picture or clip. The message leaves naming the file to the caller."""
