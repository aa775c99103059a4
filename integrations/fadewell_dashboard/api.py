"""The routes under /api/. Only a POST changes anything: looking reinforces nothing."""

import json
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fadewell import (
    ConflictError,
    FadewellError,
    InvalidInputError,
    MemoryBank,
    NotFoundError,
    UserMemory,
)
from fadewell_dashboard import changes, shapes, views
from fadewell_dashboard.views import Values, whole_number

Handler = Callable[[UserMemory, Values], object]


class Api:
    def __init__(self, bank: MemoryBank, first_shown: UserMemory) -> None:
        self._bank = bank
        self._first = first_shown

    def routes(self) -> list[Route]:
        reads: list[Handler] = [self.scopes, self.preview]
        reads += [views.overview, views.memories, views.profile, views.detail]
        writes = [changes.remember, changes.update, changes.restore, changes.reject, changes.forget]
        return [
            *(self._route("GET", handler) for handler in reads),
            *(self._route("POST", handler) for handler in writes),
        ]

    def scopes(self, memory: UserMemory, values: Values) -> object:
        names = ((each.user_id, each.namespace) for each in (memory, *self._bank.users()))
        return [{"user": user, "namespace": namespace} for user, namespace in dict.fromkeys(names)]

    def preview(self, memory: UserMemory, values: Values) -> object:
        ahead = memory.later(whole_number(values, "days", 0))
        budget = whole_number(values, "budget", 1000)
        context = ahead.context(values.get("q"), budget, reinforce=False)
        items = [shapes.item(item, self._bank.count_tokens(item.text)) for item in context.items]
        return {"text": context.text, "tokens": context.tokens, "items": items}

    def _route(self, method: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                values = _object(await request.body()) if method == "POST" else request.query_params
                return _json(await run_in_threadpool(handler, self._scope(values), values))
            except FadewellError as error:
                return _json({"error": str(error)}, _status(error))

        return Route(f"/api/{handler.__name__}", endpoint, methods=[method])

    def _scope(self, values: Values) -> UserMemory:
        user = values.get("user", self._first.user_id)
        return self._bank.user(user, values.get("namespace", self._first.namespace))


def _object(body: bytes) -> Values:
    try:
        values = json.loads(body)
    except ValueError as error:
        raise InvalidInputError(f"The request is not JSON: {error}.") from error
    if not isinstance(values, dict):
        raise InvalidInputError("The request must be a JSON object.")
    return values


def _status(error: FadewellError) -> int:
    if isinstance(error, NotFoundError):
        return 404
    if isinstance(error, ConflictError):
        return 409
    return 400 if isinstance(error, InvalidInputError) else 503


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")
