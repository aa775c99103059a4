"""Commands that run until they are stopped."""

import os
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from fadewell_cli.options import Scope


def serve(
    scope: Scope,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65_535, help="0 takes a free one.")] = 8767,
    workers: Annotated[int, Option(min=1, max=64, help="How many processes answer.")] = 1,
) -> None:
    """Serve every user's memory as an HTTP API, behind the token in FADEWELL_API_TOKEN."""
    from fadewell.errors import require

    require("fastapi", "server")
    from fadewell_server.workers import serve

    if scope.namespace is not None or scope.user not in (None, os.environ.get("FADEWELL_USER")):
        raise BadParameter("The API serves every user. Each request names its own.")
    token = os.environ.get("FADEWELL_API_TOKEN")
    serve(scope.location, scope.config, token=token, host=host, port=port, workers=workers)


def mcp(
    scope: Scope,
    http: Annotated[bool, Option("--http", help="Serve Streamable HTTP, not stdio.")] = False,
    host: Annotated[
        str | None,
        Option(help="The address, if not 127.0.0.1. Beyond loopback, set FADEWELL_MCP_TOKEN."),
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65_535, help="The port, if not 8766. 0 takes a free one.")
    ] = None,
    shared: Annotated[
        list[str] | None,
        Option(metavar="USER[/NAMESPACE]", help="A scope to read too, such as team. Repeatable."),
    ] = None,
) -> None:
    """Serve one user's memory to MCP clients: by project, unless a namespace is named."""
    from fadewell.projects.repositories import repository_of
    from fadewell_mcp import create_server, serve_http

    if not http and (host, port) != (None, None):
        raise BadParameter("--host and --port need --http.")
    memory = scope.memory
    others = [scope.bank.user(*name.split("/", 1)) for name in shared or ()]
    folder = None if http else repository_of(Path.cwd())  # A desktop app starts it anywhere.
    server = create_server(
        scope.bank, user_id=memory.user_id, namespace=scope.namespace, shared=others, folder=folder
    )
    if http:
        serve_http(
            server,
            host="127.0.0.1" if host is None else host,
            port=8766 if port is None else port,
            token=os.environ.get("FADEWELL_MCP_TOKEN"),
        )
    else:
        server.run("stdio")


def dashboard(
    scope: Scope,
    port: Annotated[int, Option(min=0, max=65_535, help="The port on 127.0.0.1.")] = 8765,
) -> None:
    """Browse, edit and preview memories in a local web page."""
    from fadewell_dashboard import serve

    memory = scope.memory
    serve(scope.bank, user_id=memory.user_id, namespace=memory.namespace, port=port)
