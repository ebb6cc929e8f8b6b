"""The HTTP API. `table.py` lists its routes, from which the handlers and the OpenAPI description
are both made."""

PREFIX = "/api/v1"
