"""The page's files and the HTTP API, on loopback and behind the guard."""

import mimetypes
from contextlib import suppress

import uvicorn
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.staticfiles import StaticFiles

from fadewell import UserMemory
from fadewell_dashboard.guard import guard
from fadewell_server.app import without_token
from fadewell_server.hosting import LOOPBACK, listen, url_of

# Windows' own table often calls these plain text, which a browser then refuses to use.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("image/svg+xml", ".svg")


class Dashboard:
    """Listens from the moment that it is made, so its `url` can be opened at once."""

    def __init__(self, first_shown: UserMemory, port: int) -> None:
        self._socket = listen(LOOPBACK, port)
        self.url = f"{url_of(self._socket)}/"
        start = {
            "user": first_shown.user_id,
            "namespace": first_shown.namespace,
            "store": first_shown.bank.location,
            "port": self._socket.getsockname()[1],
        }
        app = without_token(first_shown.bank)
        app.get("/start.json", include_in_schema=False)(lambda: start)
        app.mount("/", StaticFiles(packages=[("fadewell_dashboard", "static")], html=True))
        app.add_middleware(BaseHTTPMiddleware, dispatch=guard)
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off")
        )

    def run(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
