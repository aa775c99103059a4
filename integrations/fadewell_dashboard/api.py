"""What the page asks for. Only a POST changes anything: looking reinforces nothing."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fadewell import FadewellError, InvalidInputError, MemoryBank, NotFoundError, UserMemory
from fadewell_dashboard import shapes

Values = Mapping[str, Any]  # The query string of a GET, or the body of a POST.
Handler = Callable[[UserMemory, Values], object]

_PAGE = 10
_WEAKEST = 6
_NEIGHBOURS = 12
_CURVE_DAYS = 45
_EDITABLE = ("text", "priority", "pinned")


class Api:
    def __init__(self, bank: MemoryBank, first_shown: UserMemory) -> None:
        self._bank = bank
        self._first = first_shown

    def routes(self) -> list[Route]:
        reads: list[Handler] = [self.scopes, self.preview, overview, memories, detail]
        return [
            *(self._route("GET", handler) for handler in reads),
            *(self._route("POST", handler) for handler in (update, restore, forget)),
        ]

    def scopes(self, memory: UserMemory, values: Values) -> object:
        names = ((each.user_id, each.namespace) for each in (memory, *self._bank.users()))
        return [{"user": user, "namespace": namespace} for user, namespace in dict.fromkeys(names)]

    def preview(self, memory: UserMemory, values: Values) -> object:
        ahead = memory.later(_whole(values, "days", 0))
        context = ahead.context(values.get("q"), _whole(values, "budget", 1000), reinforce=False)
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


def overview(memory: UserMemory, values: Values) -> object:
    weakest = [shapes.brief(each) for each in memory.weakest(_WEAKEST)]
    return {"stats": asdict(memory.stats()), "weakest": weakest}


def memories(memory: UserMemory, values: Values) -> object:
    """One page. One memory more is fetched, to tell whether another page follows."""
    start, state = _whole(values, "page", 0) * _PAGE, values.get("state") or None
    if query := values.get("q", "").strip():
        hits = memory.search(query, k=start + _PAGE + 1, reinforce=False)
        found = [hit.memory for hit in hits[start:]]
    elif state == "profile":
        found = memory.profile()[start : start + _PAGE + 1]
    else:
        found = memory.memories(state=state, limit=_PAGE + 1, offset=start, newest_first=True)
    return {"memories": [shapes.brief(each) for each in found[:_PAGE]], "more": len(found) > _PAGE}


def detail(memory: UserMemory, values: Values) -> object:
    shown = memory.get(values.get("id", ""))
    links = memory.links(shown.id)[:_NEIGHBOURS]
    return {
        "memory": shapes.whole(shown),
        "curve": [shapes.point(point) for point in memory.curve(shown.id, _CURVE_DAYS)],
        "days_ahead": _CURVE_DAYS,
        "history": [shapes.brief(version) for version in memory.history(shown.id)],
        "links": [{"kind": link.kind, "memory": shapes.brief(link.memory)} for link in links],
    }


def update(memory: UserMemory, values: Values) -> object:
    changes = {name: values[name] for name in _EDITABLE if name in values}
    return shapes.brief(memory.update(values.get("id", ""), **changes))


def restore(memory: UserMemory, values: Values) -> object:
    return shapes.brief(memory.restore(values.get("id", "")))


def forget(memory: UserMemory, values: Values) -> object:
    return {"forgotten": memory.forget(values.get("id", ""))}


def _whole(values: Values, name: str, default: int) -> int:
    text = values.get(name, str(default))
    if not (text.isdecimal() and len(text) < 10):
        raise InvalidInputError(f"{name} must be a whole number of up to nine digits.")
    return int(text)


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
    return 400 if isinstance(error, InvalidInputError) else 503


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")
