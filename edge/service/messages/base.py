"""What all requests have in common."""

from typing import Annotated, ClassVar, Generic, TypeVar

import msgspec

from edge.domain.roles import Role

RELEASE_SECONDS = 5.0
CHANGE_SECONDS = 20.0  # less than a client waits, so nothing widens after it has given up


class Request(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    least_role: ClassVar[Role] = Role.OWNER

    @property
    def lifetime(self) -> float | None:
        """For how many seconds it may be carried out. None if it cannot widen access, or comes
        with a file, which may take minutes to arrive."""
        return None


Asked = TypeVar("Asked", bound=Request)


class Envelope(msgspec.Struct, Generic[Asked], frozen=True):
    request: Asked
    through: Annotated[str, msgspec.Meta(max_length=100)] | None = None
    """What the client speaks for, such as "page". The journal adds the system user."""
    issued: float | None = None
    """When the owner asked, on the monotonic clock. None if nothing can have delayed it."""
