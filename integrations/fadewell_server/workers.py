"""Serving from several processes, each with a bank of its own."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from fadewell import FadewellError, MemoryBank
from fadewell_server.app import checked_token, with_token
from fadewell_server.hosting import listen, url_of

_STALLED_SECONDS = 300  # Then a worker is replaced. On a busy machine, its imports take long.


def serve(
    location: str, config: Path | None, *, token: str | None, host: str, port: int, workers: int
) -> None:
    """Serve until interrupted. A worker that dies is replaced."""
    worker = partial(_worker, location, config, checked_token(token))
    with MemoryBank(location, config=config) as bank:
        bank.warm()  # So that a wrong setting or model is told once, and in one line.
    settings = uvicorn.Config(
        worker,
        factory=True,
        workers=workers,
        ws="none",
        lifespan="on",
        access_log=False,
        timeout_worker_healthcheck=_STALLED_SECONDS,
    )
    with listen(host, port) as listener:
        print(f"The API is at {url_of(listener)} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        supervisor = Multiprocess(settings, [listener])
        supervisor.run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise FadewellError("A worker could not start. Its error is above.")


def _worker(location: str, config: Path | None, token: str) -> FastAPI:
    bank = MemoryBank(location, config=config)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with bank:
            await bank.awarm()
            yield

    app = with_token(bank, token)
    app.router.lifespan_context = lifespan
    return app
