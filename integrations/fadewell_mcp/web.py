"""Streamable HTTP. It is open on loopback alone, and behind a bearer token anywhere else."""

import ipaddress
import sys
from contextlib import suppress

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from fadewell import ConfigError
from fadewell_server.hosting import LOOPBACK, behind_token, in_url, listen, url_of

_GRACE_SECONDS = 2  # A client's event stream never ends by itself.


def serve_http(
    server: MCPServer, *, host: str = LOOPBACK, port: int = 8766, token: str | None = None
) -> None:
    """Serve at `/mcp` until interrupted. A token, once given, is required on any address."""
    token = (token or "").strip()
    if not token and not _is_loopback(host):
        raise ConfigError(
            f"Others could reach {host!r}, so it needs a token. Set FADEWELL_MCP_TOKEN to a long "
            "random string, or serve on 127.0.0.1."
        )
    security = _security(in_url(host), bool(token))
    app: ASGIApp = server.streamable_http_app(transport_security=security)
    config = uvicorn.Config(
        behind_token(app, token) if token else app,
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        print(f"Serving MCP at {url_of(listener)}/mcp", file=sys.stderr, flush=True)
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
