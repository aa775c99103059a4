"""The folder that a client works in, by its roots."""

from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp.server.mcpserver import Context, ListRoots
from mcp.types import ListRootsResult


def ask_for_roots(request: Context) -> ListRoots | ListRootsResult:
    """With each call, since a client may move to another folder."""
    has_roots = request.client_capabilities and request.client_capabilities.roots is not None
    return ListRoots() if has_roots else ListRootsResult(roots=[])


def first_folder(roots: ListRootsResult) -> str | None:
    return next((url2pathname(urlsplit(str(each.uri)).path) for each in roots.roots), None)
