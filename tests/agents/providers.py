"""OpenAI's and Anthropic's APIs on loopback, with the rules that a prompt's prefix must keep.

Both refuse a request that does not open with the one before, unless an edit is expected.
Anthropic's also signs each thinking block, and refuses it after any other prompt.
"""

import hashlib
import json

from tests.llm_server import LLMServer, Reply

LOOK_UP = "look up"  # A user's message with these words gets two tool calls before its answer.


class Provider(LLMServer):
    def __init__(self):
        super().__init__(self._reply)
        self.prompts = []  # Each is a list of JSON strings: the tools, the system prompt, messages.
        self._edits = 0

    def expect_edits(self, count=1):
        """The next requests may differ from the ones before them."""
        self._edits = count

    @property
    def words(self):
        """The text of the latest request's messages, without their JSON."""
        parts = [
            p for message in self.prompts[-1][2:] for p in json.loads(message)["content"] or ()
        ]
        return "\n".join(part.get("text", "") for part in parts)

    @property
    def seen(self):
        return "\n".join(self.prompts[-1])

    def _reply(self, request):
        parts = [request.get("tools"), request.get("system"), *request["messages"]]
        prompt = [_canonical(part) for part in parts]
        earlier = self.prompts[-1] if self.prompts and self._edits <= 0 else []
        problem = prompt[: len(earlier)] != earlier and "The prefix has changed."
        if problem := problem or self.problem(request["messages"], prompt):
            return Reply(problem, status=400)
        self.prompts.append(prompt)
        self._edits -= 1
        number = len(self.prompts)
        calls = LOOK_UP in prompt[-1].rpartition("</memory>")[2] or (
            len(prompt) > 4
            and LOOK_UP in prompt[-3].rpartition("</memory>")[2]
            and "sunny" in prompt[-1]
        )
        text = None if calls else f"Reply {number}. " + "Plan ahead, and keep it simple. " * 6
        return Reply(body=json.dumps(self.answer_with(text, number, prompt)).encode())

    def problem(self, messages, prompt):
        return None


class OpenAIServer(Provider):
    def answer_with(self, text, number, prompt):
        message = {"role": "assistant", "content": text}
        if text is None:
            function = {"name": "weather", "arguments": "{}"}
            message["tool_calls"] = [{"id": f"c{number}", "type": "function", "function": function}]
        finish = "stop" if text else "tool_calls"
        return {
            "id": f"chatcmpl-{number}",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }


class AnthropicServer(Provider):
    def __init__(self):
        super().__init__()
        self.url = self.url.removesuffix("/v1")

    def answer_with(self, text, number, prompt):
        call = {"type": "tool_use", "id": f"toolu_{number}", "name": "weather", "input": {}}
        return {
            "id": f"msg_{number}",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [
                {"type": "thinking", "thinking": "Let me see.", "signature": _signed(prompt)},
                {"type": "text", "text": text} if text else call,
            ],
            "stop_reason": "end_turn" if text else "tool_use",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def problem(self, messages, prompt):
        for index, message in enumerate(messages):
            for part in [] if isinstance(message["content"], str) else message["content"]:
                if part["type"] == "thinking" and part["signature"] != _signed(prompt[: index + 2]):
                    return f"messages.{index}: The block is bound to a different conversation."
        return None


def _signed(prompt):
    return hashlib.sha256("\n".join(prompt).encode()).hexdigest()[:16]


def _canonical(part):
    """A string is short for one text block."""
    if isinstance(part, dict) and isinstance(part.get("content"), str):
        part = part | {"content": [{"type": "text", "text": part["content"]}]}
    return json.dumps(part, sort_keys=True)
