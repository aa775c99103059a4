"""Streamable HTTP. It is open on loopback alone, and behind a bearer token anywhere else."""

import hmac
import ipaddress
import os
import socket
import sys
from contextlib import suppress

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from fadewell import ConfigError

_GRACE_SECONDS = 2  # A client's event stream never ends by itself.


def serve_http(
    server: MCPServer, *, host: str = "127.0.0.1", port: int = 8766, token: str | None = None
) -> None:
    """Serve at `/mcp` until interrupted. A token, once given, is required on any address."""
    token = (token or "").strip()
    if not token and not _is_loopback(host):
        raise ConfigError(
            f"Others could reach {host!r}, so it needs a token. Set FADEWELL_MCP_TOKEN to a long "
            "random string, or serve on 127.0.0.1."
        )
    name = f"[{host}]" if ":" in host else host
    app: ASGIApp = server.streamable_http_app(transport_security=_security(name, bool(token)))
    config = uvicorn.Config(
        _guarded(app, token) if token else app,
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        address = f"http://{name}:{listener.getsockname()[1]}/mcp"
        print(f"Serving MCP at {address}", file=sys.stderr, flush=True)
        uvicorn.Server(config).run([listener])


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _security(name: str, has_token: bool) -> TransportSecuritySettings:
    """Against DNS rebinding. With a token, a proxy in front may use any host name."""
    hosts = [f"{each}:*" for each in {name, "127.0.0.1", "localhost", "[::1]"}]
    return TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"http://{each}" for each in hosts],
        validate_host=not has_token,
    )


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise ConfigError(
            f"Cannot listen on {host} port {port}: {error}. Choose another address or port."
        ) from error


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    refusal = PlainTextResponse("Send the bearer token.", 401, {"WWW-Authenticate": "Bearer"})

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        allowed = scope["type"] == "lifespan" or _carries(Headers(scope=scope), token)
        await (app if allowed else refusal)(scope, receive, send)

    return guard


def _carries(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode("latin-1"), os.fsencode(token))
    return matches and scheme.lower() == "bearer"
