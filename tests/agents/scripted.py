"""Chat models that say what they are told to, and keep every prompt.

A reply is a text, a `call(...)`, a list of calls, or a function from the prompt's text to one.
"""

import json
from itertools import count
from typing import Any, NamedTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM

_call_numbers = count()


class Call(NamedTuple):
    name: str
    args: dict
    id: str


def call(name, **args):
    return Call(name, args, f"call-{next(_call_numbers)}")


class Script:
    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []

    @property
    def seen(self):
        """The text of the latest prompt."""
        return "\n".join(str(message.content or "") for message in self.prompts[-1])

    def answer(self, messages):
        """The next reply as (text, calls). When the script runs out, it is "Noted."."""
        self.prompts.append(list(messages))
        reply = self.replies.pop(0) if self.replies else "Noted."
        reply = reply(self.seen) if callable(reply) else reply
        if isinstance(reply, str):
            return reply, []
        return "", [reply] if isinstance(reply, Call) else reply

    def model(self):
        return _LangChainModel(script=self)

    def llm(self):
        def respond(messages, **_):
            text, calls = self.answer(messages)
            blocks = [
                ToolCallBlock(tool_call_id=c.id, tool_name=c.name, tool_kwargs=c.args)
                for c in calls
            ]
            return ChatMessage(
                role="assistant", **{"blocks": blocks} if calls else {"content": text}
            )

        return MockFunctionCallingLLM(response_generator=respond, is_chat_model=True)


class _LangChainModel(BaseChatModel):
    script: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        text, calls = self.script.answer(messages)
        message = AIMessage(text, tool_calls=[each._asdict() for each in calls])
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        text, calls = self.script.answer(messages)
        for start in range(0, len(text), 4):
            yield ChatGenerationChunk(message=AIMessageChunk(text[start : start + 4]))
        for index, each in enumerate(calls):
            chunk = each._asdict() | {"args": json.dumps(each.args), "index": index}
            yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=[chunk]))
