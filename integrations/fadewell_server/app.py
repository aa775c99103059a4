"""The routes, the limit on bodies and the errors, put together."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from fadewell import ConfigError, MemoryBank
from fadewell_server import failures
from fadewell_server.hosting import behind_token
from fadewell_server.inputs import MAX_BODY_BYTES, refuse_repeats
from fadewell_server.routes import conversation, health, memories, overview, privacy

_OPEN_PATHS = ("/health", "/openapi.json")


def without_token(bank: MemoryBank) -> FastAPI:
    """Open to whoever reaches it, so the caller must add a guard."""
    app = FastAPI(
        title="Fadewell",
        summary="Long-term memory for agents.",
        version=version("fadewell"),
        max_body_size=MAX_BODY_BYTES,
        docs_url=None,  # Both pages load their scripts from another site.
        redoc_url=None,
        redirect_slashes=False,  # Else an empty id would lead to the route for all memories.
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.bank = bank
    failures.explain_in(app)
    app.include_router(health.router)
    described_token = Depends(HTTPBearer(auto_error=False))
    for routes in (conversation, memories, overview, privacy):
        app.include_router(
            routes.router,
            prefix="/v1",
            dependencies=[described_token, Depends(refuse_repeats)],
            responses=failures.DESCRIBED,
        )
    return app


def with_token(bank: MemoryBank, token: str) -> FastAPI:
    app = without_token(bank)
    app.add_middleware(behind_token, token=checked_token(token), open_paths=_OPEN_PATHS)
    return app


def checked_token(token: str | None) -> str:
    if not token or not token.strip():
        raise ConfigError("The API needs a token. Set FADEWELL_API_TOKEN to a long random string.")
    return token.strip()
