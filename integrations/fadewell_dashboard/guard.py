"""Keeping other web sites away from a server that has no login."""

import re

from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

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


async def guard(request: Request, answer: RequestResponseEndpoint) -> Response:
    refusal = _refusal(request)
    response = JSONResponse({"error": refusal}, 403) if refusal else await answer(request)
    response.headers.update(_HEADERS)
    return response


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
