"""`--reason`, for every command that changes something."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Annotated, Any

import typer

REASON: ContextVar[str | None] = ContextVar("reason", default=None)
"""Of the command in hand, for its client to pass on."""

_CHANGING = (
    "install",
    "restore",
    "encryption",
    "mode",
    "clock",
    "people",
    "groups",
    "admins",
    "tokens",
    "invitations",
    "notifications",
)
_READING = ("list", "export", "refusals", "test", "status")
_Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the audit trail.")]


def offer_reason(name: str, command: Any) -> Any:
    """`command` is a function, or a Typer with subcommands."""
    if name not in _CHANGING:
        return command
    if not isinstance(command, typer.Typer):
        return _with_reason(command)
    for each in command.registered_commands:
        if each.callback and (each.name or each.callback.__name__) not in _READING:
            each.callback = _with_reason(each.callback)
    return command


def _with_reason(command: Callable[..., None]) -> Callable[..., None]:
    signature = inspect.signature(command)
    if "reason" in signature.parameters:
        return command

    @wraps(command)
    def run(*, reason: str | None, **arguments: Any) -> None:
        previous = REASON.set(reason)
        try:
            command(**arguments)
        finally:
            REASON.reset(previous)

    option = inspect.Parameter(
        "reason", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_Reason
    )
    # Typer makes a command's options from these two.
    vars(run)["__signature__"] = signature.replace(
        parameters=[*signature.parameters.values(), option]
    )
    run.__annotations__ = command.__annotations__ | {"reason": _Reason}
    return run
