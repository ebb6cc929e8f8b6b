"""The root of every error that a user can act on, and its passage between processes."""

import dataclasses
from typing import Any, ClassVar

import msgspec


class FacelatchError(Exception):
    """Its message is one line, and is shown without a traceback.

    Where the remedy is the same for everyone, the message gives it. Where it depends on the
    interface, the error is a dataclass in `edge.domain.errors`, and each interface adds its own.
    """

    kinds: ClassVar[dict[str, type["FacelatchError"]]] = {}

    def __init_subclass__(cls) -> None:
        FacelatchError.kinds[cls.__name__] = cls


class BundleError(FacelatchError):
    """The bundle is missing, damaged or of an unknown format."""


class UnreadableError(FacelatchError):
    """A file is no usable picture or clip. The message leaves naming the file to the caller."""


@dataclasses.dataclass(eq=False)
class InstallerError(FacelatchError):
    """Its remedy names a setting or a command, so the page shows only its cause."""

    cause: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class ErrorReport(msgspec.Struct, frozen=True):
    """An error as JSON, from which another process raises the same type with the same fields."""

    kind: str
    message: str
    fields: dict[str, Any] | None = None

    @classmethod
    def of(cls, error: Exception) -> "ErrorReport":
        fields = vars(error) if dataclasses.is_dataclass(error) else None
        # A file name that is not UTF-8 cannot go into JSON as it is.
        message = str(error).encode(errors="backslashreplace").decode()
        return cls(type(error).__name__, message, fields)

    def error(self) -> FacelatchError:
        kind = FacelatchError.kinds.get(self.kind)
        if kind is None:
            return FacelatchError(self.message)
        return kind(self.message) if self.fields is None else kind(**self.fields)


class Answer(msgspec.Struct, frozen=True):
    """What one process answers another: a result, or an error."""

    result: msgspec.Raw = msgspec.field(default_factory=lambda: msgspec.Raw(b"null"))
    error: ErrorReport | None = None

    def unwrap(self, kind: Any) -> Any:
        if self.error:
            raise self.error.error()
        return msgspec.json.decode(self.result, type=kind) if kind else None
