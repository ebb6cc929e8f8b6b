"""What an administrator may do."""

from enum import StrEnum


class Role(StrEnum):
    """From the least power to the most. Each may do all that those before it may."""

    VIEWER = "viewer"
    MANAGER = "manager"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)
