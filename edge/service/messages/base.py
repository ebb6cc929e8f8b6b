"""What all requests have in common."""

from typing import Annotated, Any, ClassVar, Generic, TypeVar

import msgspec

from edge.domain.accounts import Proof
from edge.domain.roles import Role

RELEASE_SECONDS = 5.0
CHANGE_SECONDS = 20.0  # less than a client waits, so nothing widens after it has given up


class Request(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    least_role: ClassVar[Role | None] = Role.OWNER
    """None if it carries a secret of its own, and needs no sign-in."""
    is_local: ClassVar[bool] = False
    """Only whoever opens the control socket for themselves may make it, and no account."""
    kinds: ClassVar[dict[str, type["Request"]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        Request.kinds[cls.__name__] = cls

    @property
    def role_needed(self) -> Role | None:
        return self.least_role

    @property
    def lifetime(self) -> float | None:
        """For how many seconds it may be carried out. None if it cannot widen access, or comes
        with a file, which may take minutes to arrive."""
        return None


Asked = TypeVar("Asked", bound=Request)


class Envelope(msgspec.Struct, Generic[Asked], frozen=True):
    request: Asked
    through: Annotated[str, msgspec.Meta(max_length=100)] | None = None
    """What the client speaks for, such as "page". The journal adds the user."""
    issued: float | None = None
    """When the owner asked, on the monotonic clock. None if nothing can have delayed it."""
    proof: Proof | None = None
    """The administrator or token that is asking. Without one, it is the system's user."""
    reason: str | None = None
    """For the audit trail."""
