"""Errors as JSON, each with a fitting status."""

import dataclasses
import re
from typing import Any

import msgspec
from werkzeug import Response
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from edge.domain import errors
from edge.service.messages.spreadsheets import StalePreviewError
from edge.system.errors import FacelatchError

_STATUS: dict[type, int] = {
    errors.RoleTooLowError: 403,
    errors.ReleaseForbiddenError: 403,
    errors.UnknownPersonError: 404,
    errors.UnknownGroupError: 404,
    errors.UnknownAccountError: 404,
    errors.UnknownRecipientError: 404,
    errors.AmbiguousNameError: 409,
    errors.NameTakenError: 409,
    errors.StaleFormError: 409,
    StalePreviewError: 409,
    errors.LockdownError: 409,
    errors.UntimelyError: 409,
    errors.NoBundleError: 409,
    errors.StorageError: 500,
    errors.NotRunningError: 503,
    errors.NoAnswerError: 503,
}
_REFUSED = 422


class Problem(msgspec.Struct):
    """Why a request failed. `type` is for a program, and `cause` for a person."""

    type: str
    cause: str
    fields: dict[str, Any]


@dataclasses.dataclass(eq=False)
class BadInputError(FacelatchError):
    part: str
    """The path, the query or the body."""
    fault: str

    def __str__(self) -> str:
        return f"cannot read the {self.part}: {self.fault}"


def problem_of(error: Exception) -> tuple[Problem, int]:
    match error:
        case HTTPException():
            kind = error.name.lower().replace(" ", "-")
            return Problem(kind, error.description or error.name, {}), error.code or 500
        case errors.NotSignedInError():
            cause = "the token is missing, wrong or revoked. Send Authorization: Bearer TOKEN."
            return Problem("unauthorized", cause, {}), 401
        case OSError():
            return Problem("storage", f"the door could not do that: {error.strerror}.", {}), 500
    words = re.findall("[A-Z][a-z]*", type(error).__name__.removesuffix("Error"))
    kind = "refused" if type(error) is FacelatchError else "-".join(words).lower()
    status = 400 if isinstance(error, BadInputError) else _STATUS.get(type(error), _REFUSED)
    return Problem(kind, str(error), dict(vars(error))), status


def problem_response(error: Exception) -> Response:
    problem, status = problem_of(error)
    response = Response(msgspec.json.encode(problem), status, mimetype="application/json")
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response
