"""The socket, the page's files and the API, put together."""

import mimetypes
import socket
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from fadewell import InvalidInputError, UserMemory
from fadewell.calls import checks
from fadewell_dashboard import api
from fadewell_dashboard.guard import guard

_LOOPBACK = "127.0.0.1"

# Windows' own table often calls these plain text, which a browser then refuses to use.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("image/svg+xml", ".svg")


class Dashboard:
    """Listens from the moment that it is made, so its `url` can be opened at once."""

    def __init__(self, first_shown: UserMemory, port: int) -> None:
        files = StaticFiles(packages=[("fadewell_dashboard", "static")], html=True)
        app = Starlette(routes=[Mount("/api", routes=api.routes(first_shown)), Mount("/", files)])
        app.add_middleware(BaseHTTPMiddleware, dispatch=guard)
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off")
        )
        self._socket = _listen(port)
        self.url = f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}/"

    def run(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int) -> socket.socket:
    checks.whole(port, "The port", 0, 65_535)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InvalidInputError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another, or 0 for any."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
