"""Keeping other web sites away from a server that has no login."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # Any port, for an SSH tunnel.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(Request(scope))
        app = JSONResponse({"error": refusal}, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)


def _refusal(request: Request) -> str | None:
    """A foreign Host is a name that was rebound to loopback; a foreign Origin is another site."""
    headers = request.headers
    host = headers.get("host", "")
    if not _LOCAL_HOST.fullmatch(host):
        return "Open the dashboard at 127.0.0.1 or localhost."
    own_origin = f"http://{host}"
    from_elsewhere = headers.get("sec-fetch-site") in {"cross-site", "same-site"}
    is_link = request.scope["path"] == "/"
    if headers.get("origin", own_origin) != own_origin or (from_elsewhere and not is_link):
        return "Requests from other sites are refused."
    is_json = headers.get("content-type", "").partition(";")[0] == "application/json"
    if request.method not in {"GET", "HEAD"} and not (is_json and "origin" in headers):
        return "A change must be a JSON request from the dashboard's own page."
    return None
