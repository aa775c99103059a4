"""Fadewell as an HTTP API, for any number of users."""

from typing import TYPE_CHECKING

from fadewell import MemoryBank
from fadewell.errors import require

if TYPE_CHECKING:
    from fastapi import FastAPI

__all__ = ["create_app"]


def create_app(bank: MemoryBank, *, token: str) -> "FastAPI":
    """The API as an ASGI app, behind a bearer token. The bank stays the caller's to close."""
    require("fastapi", "server")
    from fadewell_server.app import with_token

    return with_token(bank, token)
