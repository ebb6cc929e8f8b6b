"""What one entry of the route table says."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from edge.service.messages.base import Request


@dataclass(frozen=True)
class File:
    """A request's body or an answer that is not JSON."""

    media_type: str = "application/octet-stream"
    limit: int = 0
    """The most bytes that an upload may have."""


@dataclass(frozen=True, eq=False)
class Route:
    """A field of `request` comes from the path if that names it. The others come from the JSON
    body, or from the query if there is none. A field that is itself a struct is spread out."""

    name: str
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
    path: str
    summary: str
    request: type[Request]
    answer: Any = None
    """Its type, or a `File`. None for no content."""
    call: Callable[..., Any] | None = None
    """Stands in for `Client.ask`. It gets the client, the request, and the upload if there is one.
    For a `File` it returns bytes, or a generator of them."""
    upload: File | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    hidden: tuple[str, ...] = ("seen",)
    """Fields that keep the request's own default."""
    creates: bool = False

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @property
    def changes(self) -> bool:
        return self.method != "GET"

    @property
    def takes_json(self) -> bool:
        return self.method in ("POST", "PUT", "PATCH") and self.upload is None

    @property
    def status(self) -> int:
        return 204 if self.answer is None else 201 if self.creates else 200
