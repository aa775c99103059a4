"""The routes under /api/. Only a POST changes anything: looking reinforces nothing.

Each route is a function of `views` or `changes`, called with the request's values as arguments.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import TypeAdapter, ValidationError, validate_call
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from fadewell import ConflictError, FadewellError, InvalidInputError, NotFoundError, UserMemory
from fadewell_dashboard import changes, views

_READS = (views.scopes, views.preview, views.overview, views.memories, views.profile, views.detail)
_WRITES = (changes.remember, changes.update, changes.restore, changes.reject, changes.forget)
_STATUS = {InvalidInputError: 400, NotFoundError: 404, ConflictError: 409}
_BODY = TypeAdapter(dict[str, Any])


def routes(first_shown: UserMemory) -> list[Route]:
    reads = [_route("GET", handler, first_shown) for handler in _READS]
    return reads + [_route("POST", handler, first_shown) for handler in _WRITES]


def _route(method: str, handler: Callable[..., object], first_shown: UserMemory) -> Route:
    checked = validate_call(config={"arbitrary_types_allowed": True})(handler)

    async def endpoint(request: Request) -> JSONResponse:
        try:
            body = await request.body()
            values = _BODY.validate_json(body) if method == "POST" else dict(request.query_params)
            user = values.pop("user", first_shown.user_id)
            memory = first_shown.bank.user(user, values.pop("namespace", first_shown.namespace))
            return JSONResponse(await run_in_threadpool(partial(checked, memory, **values)))
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0] if fault["loc"] else "The request"
            return JSONResponse({"error": f"{name}: {fault['msg']}."}, 400)
        except FadewellError as error:
            return JSONResponse({"error": str(error)}, _STATUS.get(type(error), 503))

    return Route(f"/{handler.__name__}", endpoint, methods=[method])
