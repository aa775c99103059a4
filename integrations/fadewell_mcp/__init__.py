"""One user's memory as an MCP server."""

from fadewell.errors import require

require("mcp.server.mcpserver", "mcp")

from fadewell_mcp.server import create_server  # noqa: E402
from fadewell_mcp.web import serve_http  # noqa: E402

__all__ = ["create_server", "serve_http"]
