"""The socket, the page's files and the API, put together."""

import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Route

from fadewell import InvalidInputError, MemoryBank, UserMemory
from fadewell_dashboard.api import Api
from fadewell_dashboard.guard import Guard

_LOOPBACK = "127.0.0.1"
_STATIC = Path(__file__).parent / "static"
# Windows' own table often calls scripts plain text, which a browser then refuses to run.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class Dashboard:
    """Listens from the moment that it is made, so its `url` can be opened at once."""

    def __init__(self, bank: MemoryBank, first_shown: UserMemory, port: int) -> None:
        routes = [*_files(), *Api(bank, first_shown).routes()]
        app = Starlette(routes=routes, middleware=[Middleware(Guard)])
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
    if not isinstance(port, int) or not 0 <= port <= 65_535:
        raise InvalidInputError(f"The port must be a whole number from 0 to 65535, not {port!r}.")
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InvalidInputError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another, or 0 for any."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _files() -> list[Route]:
    return [
        Route(
            "/" + path.name.removeprefix("index.html"),
            Response(path.read_bytes(), media_type=_TYPES[path.suffix]),
            methods=["GET"],
        )
        for path in _STATIC.iterdir()
        if path.suffix in _TYPES
    ]
