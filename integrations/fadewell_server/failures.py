"""Errors as HTTP responses: a status, and `{"error": "the cause"}`."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from fadewell import ConflictError, FadewellError, InvalidInputError, NotFoundError
from fadewell_server.inputs import MAX_BODY_BYTES
from fadewell_server.shapes import Failure

DESCRIBED: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": Failure,
        "description": "400: bad input. 401: no token. 404: no such memory for this user. "
        "409: `if_revision` is out of date.",
    },
    413: {
        "description": f"The body is over {MAX_BODY_BYTES:,} bytes.",
        "content": {"text/plain": {}},
    },
    503: {"model": Failure, "description": "The store or a model failed. Try again."},
}
_STATUSES = {ConflictError: 409, InvalidInputError: 400, NotFoundError: 404}


def explain_in(app: FastAPI) -> None:
    app.exception_handler(FadewellError)(_from_fadewell)
    app.exception_handler(RequestValidationError)(_from_validation)
    app.exception_handler(HTTPException)(_from_routing)


async def _from_fadewell(_: Request, error: FadewellError) -> Response:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    return _response(status, str(error))


async def _from_validation(_: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    if isinstance(fault.get("input"), bytes):
        return _response(400, "Send the body with the header Content-Type: application/json.")
    if fault["type"] == "json_invalid":
        return _response(400, f"The body is not JSON, from character {fault['loc'][-1]} on.")
    return _response(400, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.")


async def _from_routing(_: Request, error: HTTPException) -> Response:
    response = _response(error.status_code, error.detail)
    response.headers.update(error.headers or {})
    return response


def _response(status: int, cause: str) -> Response:
    failure = Failure(error=cause.encode(errors="replace").decode())
    return Response(failure.model_dump_json(), status, media_type="application/json")
