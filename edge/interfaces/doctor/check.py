"""One line of the doctor's report."""

from typing import Literal

import msgspec

from edge.system.errors import FacelatchError


class Check(msgspec.Struct, frozen=True):
    name: str
    result: Literal["ok", "warn", "fail"]
    finding: str
    remedy: str | None = None


def failure(name: str, error: FacelatchError | str, otherwise: str) -> Check:
    """Our messages give a cause and then a remedy. `otherwise` is for one that has none."""
    finding, _, remedy = str(error).rpartition(". ")
    if finding and remedy[:1].isupper():
        return Check(name, "fail", f"{finding}.", remedy.removesuffix(".") + ".")
    return Check(name, "fail", str(error), otherwise)


def needs_sudo(name: str) -> Check:
    return Check(name, "warn", "not checked: this user may not.", "Run: sudo facelatch doctor")
