"""What a request is made of, and the ways in which it ends."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from fadewell.errors import ModelError
from fadewell.models.llm.parameters import CAPS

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
_OFTEN_REFUSED = ("temperature", "top_p", "reasoning_effort", *CAPS)
_REFUSAL = re.compile(
    r"support|unknown|unrecogni|unexpected|not (?:permitted|allowed)|deprecated|invalid value"
    r"|must|may only|too large|extra_forbidden",
    re.IGNORECASE,
)
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


class Reply(NamedTuple):
    text: str
    tokens: int = 0  # Of the request and the reply, as the provider counted them.
    is_cut_off: bool = False
    has_thought: bool = False

    def without_thinking(self) -> "Reply":
        text = _THINKING.sub("", self.text)
        return self._replace(text=text, has_thought=self.has_thought or text != self.text)

    @property
    def is_spent_on_thinking(self) -> bool:
        """Thinking counts against the cap on tokens, and not every provider reports it."""
        return self.is_cut_off and (self.has_thought or not self.text.strip())


class Outage(ModelError):
    """The model could not be asked. No text is to blame, so none loses a try."""


class BadRequest(Outage):
    """HTTP 400, which may mean a wrong setting or an unpaid bill, or be about one text."""


class Unusable(ModelError):
    """The model refused this text, or its reply to it cannot be used."""


class RefusedParameter(BadRequest):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"the provider refuses the parameter {name}: change it in llm.params, "
            "or on the model that is passed as llm="
        )
        self.name = name


def explain(error: BaseException, sent: Iterable[str] = _OFTEN_REFUSED) -> ModelError:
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
        refused = _refused_among(sent, error)
        return RefusedParameter(refused) if refused else BadRequest(_BY_STATUS[404])
    if status in _BY_STATUS:
        return Outage(_BY_STATUS[status])
    return Outage(f"the provider failed or could not be reached ({name})")


def _refused_among(sent: Iterable[str], error: BaseException) -> str | None:
    """The first that the error names, since it may go on to name one to use instead."""
    message = f"{getattr(error, 'param', None)} {error}"
    named = re.search(rf"\b(?:{'|'.join(map(re.escape, sent))})\b", message)
    return named[0] if named and _REFUSAL.search(message) else None


def as_data(value: object) -> str:
    """JSON keeps a text on one line, and with "<" escaped it cannot spell a chat token."""
    encoded = json.dumps(value, ensure_ascii=False)
    return encoded.encode(errors="replace").decode().replace("<", r"\u003c")
