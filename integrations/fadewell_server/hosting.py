"""What every server of Fadewell needs: a socket to listen on, and a check of the token."""

import hmac
import os
import socket
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from fadewell import ConfigError

LOOPBACK = "127.0.0.1"


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise ConfigError(
            f"Cannot listen on {host} port {port}: {error}. Choose another, or port 0 for any."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else each reply waits 40 ms.
    return listener


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://{in_url(host)}:{port}"


def behind_token(app: ASGIApp, token: str, open_paths: Collection[str] = ()) -> ASGIApp:
    """Refuses a request without the token, before any of its body is read."""
    refusal = JSONResponse(
        {"error": "Send the header Authorization: Bearer, with the server's token."},
        401,
        {"WWW-Authenticate": "Bearer"},
    )

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        allowed = (
            scope["type"] == "lifespan"
            or scope["path"].removeprefix(scope.get("root_path", "")) in open_paths
            or _carries(Headers(scope=scope), token)
        )
        await (app if allowed else refusal)(scope, receive, send)

    return guard


def _carries(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode("latin-1"), os.fsencode(token))
    return matches and scheme.lower() == "bearer"
