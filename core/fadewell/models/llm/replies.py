"""What a request is made of, and the ways in which it ends."""

import json
from typing import NamedTuple

from fadewell.errors import ModelError

Messages = list[dict[str, str]]  # Each has a "role" and a "content".

_BY_STATUS = {
    401: "the provider's API key is missing or was refused",
    403: "the provider's API key is missing or was refused",
    404: "the request was refused: check the model's name and the API base",
    408: "the model did not answer in time",
    429: "the provider's rate limit was reached",
}
# In the name of the error's class, or in its code.
_BLAME_THE_TEXT = (
    "contextwindow",
    "contextoverflow",
    "context_length",
    "contentpolicy",
    "content_",
)


class Reply(NamedTuple):
    text: str
    tokens: int = 0  # Of the request and the reply, as the provider counted them.
    is_cut_off: bool = False


class Outage(ModelError):
    """The model could not be asked. No text is to blame, so none loses a try."""


class BadRequest(Outage):
    """HTTP 400, which may mean a wrong setting or an unpaid bill, or be about one text."""


class Unusable(ModelError):
    """The model refused this text, or its reply to it cannot be used."""


def explain(error: BaseException) -> ModelError:
    """Any model's error as one of ours. Its message may quote a key or a text, and is dropped."""
    name = type(error).__name__
    response = getattr(error, "response", None)
    status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    label = f"{name} {getattr(error, 'code', '')}".lower()
    if status == 413 or any(sign in label for sign in _BLAME_THE_TEXT):
        return Unusable("the provider refused the text, as too long or against its policy")
    if "timeout" in label:
        return Outage(_BY_STATUS[408])
    if status in (400, 422):
        return BadRequest(_BY_STATUS[404])
    if status in _BY_STATUS:
        return Outage(_BY_STATUS[status])
    return Outage(f"the provider failed or could not be reached ({name})")


def as_data(value: object) -> str:
    """JSON keeps a text on one line, and with "<" escaped it cannot spell a chat token."""
    encoded = json.dumps(value, ensure_ascii=False)
    return encoded.encode(errors="replace").decode().replace("<", r"\u003c")
