"""An API token is "facelatch_", its account's id, and 256 random bits."""

import hashlib
import secrets

from edge.domain.accounts import Proof

_PREFIX = "facelatch_"  # lets a scanner for leaked secrets know one


def new_account_id() -> str:
    return secrets.token_hex(6)


def new_token() -> str:
    return f"{_PREFIX}{new_account_id()}_{secrets.token_hex(32)}"


def proof_of(token: str) -> Proof:
    """So many random bits cannot be guessed, and need no slow hash."""
    account_id = token.removeprefix(_PREFIX).partition("_")[0]
    return Proof(account_id[:100], hashlib.sha256(token.encode()).digest())
