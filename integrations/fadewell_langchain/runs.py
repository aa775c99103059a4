"""Which messages of an agent's run were said, whatever other middleware has made of them.

The user's message is the one that reached the model. The answer is the one that is left when every
hook has run, if the model wrote it or it stands in for what the model wrote. All else is a notice.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, NotRequired, TypedDict

from langchain.agents.middleware import AgentState
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage, BaseMessage
from langgraph.channels import LastValue

from fadewell.agents.messages import History, Message
from fadewell_langchain import ids
from fadewell_langchain.messages import DIALECT, role_of, text_of


class Run(TypedDict):
    """The run under way. A summary or a trimmer may take its question out of the messages."""

    question_id: str | None
    question: str
    saved: bool  # Whether the question has been dealt with.
    reply_id: str | None  # Of the model's latest message.
    structured: bool  # Whether that message's tool call is a structured answer.
    ending: bool  # Whether that message leaves no tool to run.
    invocation: str  # The graph's run that made the latest model call. A resumed one is another.


class UntilRunEnd(LastValue[Any]):
    """A `Run` that is emptied when the graph has finished. An error or an interrupt leaves it."""

    def finish(self) -> bool:
        """LangGraph also calls this before it runs tools."""
        if not (self.is_available() and self.value and self.value["ending"]):
            return False
        self.value = LastValue(self.typ).value
        return True


class MemoryState(AgentState[Any]):
    # Messages up to which all is stored, so that a checkpoint cannot bring an erased user back.
    fadewell_stored: NotRequired[Annotated[list[str], PrivateStateAttr]]
    fadewell_run: NotRequired[Annotated[Run | None, UntilRunEnd, PrivateStateAttr]]


class RunView:
    """The messages of a model call, or of a finished run, as a history for the core."""

    def __init__(
        self,
        state: Mapping[str, Any],
        invocation: str,
        has_stored: Callable[[object], bool],
        sent: Sequence[BaseMessage] | None = None,
    ) -> None:
        """`sent` has the messages of a model call. Without it, the run has finished."""
        self._in_state = ids.with_ids(state["messages"])
        messages = self._in_state if sent is None else ids.with_ids_of(self._in_state, sent)
        self._messages, self._finished = messages, sent is None
        stored_ids: list[str] = state.get("fadewell_stored") or []
        self._stored_ids = stored_ids
        self._earlier: Run | None = state.get("fadewell_run")
        self.run, self._is_new = self._run_of(invocation)
        self._failed_reply_id = self._find_failed_reply(has_stored)
        self._question_at = self._find_question()
        self._last_stored = _last(messages, lambda m: m.id in stored_ids) if stored_ids else None
        self._stored_until = self._end_of_stored()
        self._answer = self._find_answer() if self._finished else None
        self.history = History(len(messages), self._read)

    @property
    def lost_question(self) -> Message | None:
        """The user's message, if it is no longer among the messages."""
        if self._question_at is not None or self.run["question_id"] is None:
            return None
        return Message("user", self.run["question"], ids.own(self.run["question_id"]))

    @property
    def has_last_stored(self) -> bool | None:
        """Whether the last message that this state stored is still here. None if it stored none."""
        if not self._stored_ids:
            return None
        last = self._last_stored
        return last is not None and self._messages[last].id == self._stored_ids[-1]

    def stored_ids(self) -> list[str]:
        """The ids for `fadewell_stored`. A trimmer that keeps any of them keeps what it needs."""
        first = next((m for m in self._in_state if role_of(m) == "user"), self._in_state[-1])
        return [i for i in (first.id, self.run["question_id"], self._in_state[-1].id) if i]

    def _run_of(self, invocation: str) -> tuple[Run, bool]:
        """A user's message that appears in the middle of a run was written by middleware."""
        earlier, messages = self._earlier, self._in_state
        position = _last(messages, lambda message: role_of(message) == "user")
        latest = None if position is None else messages[position]
        if earlier:
            goes_on = earlier.get("invocation") == invocation
            earlier = earlier | {"invocation": invocation}
            if latest and _is_question(latest, earlier, goes_on=goes_on):
                return earlier | {"question_id": latest.id, "question": text_of(latest)}, False
            if goes_on or not latest or latest.id in self._stored_ids:
                return earlier, False
        run = Run(
            question_id=latest.id if latest else None,
            question=text_of(latest) if latest else "",
            saved=self._finished,  # With no model call, a guard has held it back.
            reply_id=None,
            structured=False,
            ending=False,
            invocation=invocation,
        )
        return run, True

    def _find_failed_reply(self, has_stored: Callable[[object], bool]) -> str | None:
        """That of an earlier run which did not finish, unless it was stored as it stopped."""
        reply_id = self._earlier["reply_id"] if self._is_new and self._earlier else None
        return None if reply_id is None or has_stored(reply_id) else reply_id

    def _find_question(self) -> int | None:
        """Middleware may have put a new message in its place, for this model call alone."""
        if (wanted := self.run["question_id"]) is None:
            return None
        found = _last(self._messages, lambda message: message.id == wanted)
        if found is None and any(message.id == wanted for message in self._in_state):
            found = _last(self._messages, lambda message: role_of(message) == "user")
        return found

    def _end_of_stored(self) -> int:
        """A reply is stored after the ids are noted, so an earlier exchange counts to its end."""
        last, question_at = self._last_stored, self._question_at or 0
        if last is None:
            return 0
        # A question that was said just now is not stored, even if it has an older message's id.
        is_fresh = self._is_new and self._question_at == len(self._messages) - 1
        end = question_at if is_fresh else max(last + 1, question_at)
        later = range(last + 1, end)
        return next((i for i in later if role_of(self._messages[i]) == "user"), end)

    def _find_answer(self) -> int | None:
        messages, reply_id = self._messages, self.run["reply_id"]
        last = _last(messages, lambda message: isinstance(message, AIMessage))
        reply = _last(messages, lambda message: message.id == reply_id) if reply_id else None
        if last is None or reply_id is None:
            return None
        if reply is None or not getattr(messages[reply], "tool_calls", None):
            return last  # The reply itself, or what a guard put in its place or after it.
        return reply if self.run["structured"] else None

    def _read(self, i: int) -> Message:
        given = self._messages[i]
        message = replace(DIALECT.read(given), id=ids.own(given.id), stored=i < self._stored_until)
        is_in_run = i > self._question_at if self._question_at is not None else not message.stored
        if i == self._question_at:
            return self._question(message)
        if message.role == "user" and (is_in_run or not self._is_in_state(i)):
            return replace(message, role="tool", notice=True)
        if i == self._answer and message.calls:
            return replace(message, words=_structured(given))
        if message.is_answer and i != self._answer and self._was_held_back(given, is_in_run):
            return replace(message, notice=True)
        return message

    def _is_in_state(self, i: int) -> bool:
        """If not, middleware has added it for this model call alone."""
        wanted = self._messages[i].id
        return any(
            m.id == wanted for m in chain(self._in_state[i : i + 1], reversed(self._in_state))
        )

    def _question(self, message: Message) -> Message:
        """What middleware added around the user's words is left out. What it took out stays out."""
        own = self.run["question"]
        words = own if own and own in message.text else None
        notice = self._finished and self.run["saved"]
        return replace(message, id=ids.own(self.run["question_id"]), words=words, notice=notice)

    def _was_held_back(self, reply: BaseMessage, is_in_run: bool) -> bool:
        """A reply after which the run went on, or with which an earlier run failed."""
        if is_in_run:
            return self._finished or not self._is_new
        return reply.id is not None and reply.id == self._failed_reply_id


def _is_question(message: BaseMessage, run: Run, *, goes_on: bool) -> bool:
    """A message that had no id gains one when middleware writes the list anew."""
    if goes_on and ids.is_stand_in(run["question_id"]) and text_of(message) == run["question"]:
        return True
    return message.id == run["question_id"]


def _last(messages: Sequence[BaseMessage], test: Callable[[BaseMessage], object]) -> int | None:
    return next((i for i in reversed(range(len(messages))) if test(messages[i])), None)


def _structured(message: Any) -> str:
    answers = [json.dumps(c["args"], ensure_ascii=False, default=str) for c in message.tool_calls]
    return "\n".join(filter(None, [text_of(message), *answers]))
