"""OpenAI's and Anthropic's APIs on loopback, with the rules that a prompt's prefix must keep.

Each refuses a request that does not open with the one before, unless an edit is expected, and one
in which a tool call has lost its result. Each also has its own rules for thinking.
"""

import hashlib
import json
from itertools import pairwise, takewhile

from tests.llm_server import LLMServer, Reply

LOOK_UP = "look up"  # A user's message with these words gets two tool calls before its answer.
SEARCH = "search the web"  # One with these gets the results of the provider's own tool.
ENCRYPTED = "gAAAAB" + "x9Qz7Kw2" * 500


class Provider(LLMServer):
    def __init__(self):
        super().__init__(self._reply)
        self.prompts = []  # Each is a list of JSON strings: the tools, the system prompt, messages.
        self.secrets = []  # The model repeats these in its own searches and its reasoning.
        self._edits = 0

    def expect_edits(self, count=1):
        """The next requests may differ from the ones before them."""
        self._edits = count

    @property
    def words(self):
        """The text of the latest request's messages, without their JSON."""
        parts = [p for message in self.prompts[-1][2:] for p in _parts(json.loads(message))]
        return "\n".join(part.get("text", "") for part in parts)

    @property
    def seen(self):
        return "\n".join(self.prompts[-1])

    def _reply(self, request):
        messages = self.messages_of(request)
        parts = [request.get("tools"), request.get("system"), *messages]
        prompt = [_canonical(part) for part in parts]
        earlier = self.prompts[-1] if self.prompts and self._edits <= 0 else []
        problem = prompt[: len(earlier)] != earlier and "The prefix has changed."
        if problem := problem or self.problem(messages, prompt):
            return Reply(problem, status=400)
        self.prompts.append(prompt)
        self._edits -= 1
        number = len(self.prompts)
        question, results = _turn_under_way(messages)
        calls = LOOK_UP in question and results < 2
        self.searches, self.question = SEARCH in question, question
        text = None if calls else f"Reply {number}. " + "Plan ahead, and keep it simple. " * 6
        return Reply(body=json.dumps(self.answer_with(text, number, prompt)).encode())

    def messages_of(self, request):
        return request["messages"]


class OpenAIServer(Provider):
    def problem(self, messages, prompt):
        calls = [call["id"] for each in messages for call in each.get("tool_calls") or ()]
        return _unpaired(calls, [e["tool_call_id"] for e in messages if e["role"] == "tool"])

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


class ResponsesServer(Provider):
    """An item that has its id needs its reasoning before it, and reasoning needs its next item.

    `prompts` has what the model is given, which includes the chain that a request continues.
    """

    def __init__(self):
        super().__init__()
        self._chains, self._before = {None: []}, {}

    def messages_of(self, request):
        given = request["input"]
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        self._input = [*self._chains[request.get("previous_response_id")], *items]
        return self._input

    def answer_with(self, text, number, prompt):
        # What a model has read may live on in its reasoning.
        read = " ".join(word for word in self.secrets if word in "".join(prompt))
        summary = [{"type": "summary_text", "text": f"Let me see. {read}"}]
        reasoning = {"type": "reasoning", "id": f"rs_{number}", "summary": summary}
        call = {"type": "function_call", "id": f"fc_{number}", "call_id": f"c{number}"}
        content = [{"type": "output_text", "text": text, "annotations": []}]
        reply = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
        search = {"type": "web_search_call", "id": f"ws_{number}", "status": "completed"}
        output = [
            reasoning | {"encrypted_content": ENCRYPTED},
            *[search | {"action": {"type": "search", "query": read}}] * self.searches,
            (reply if text else call | {"name": "weather", "arguments": "{}"})
            | {"status": "completed"},
        ]
        self._before |= {item["id"]: before["id"] for before, item in pairwise(output)}
        self._chains[f"resp_{number}"] = [*self._input, *output]
        return {
            "id": f"resp_{number}",
            "object": "response",
            "created_at": 0,
            "model": "scripted",
            "status": "completed",
            "output": output,
            "usage": {
                "input_tokens": 1,
                "output_tokens": 1,
                "total_tokens": 2,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens_details": {"reasoning_tokens": 1},
            },
        }

    def problem(self, messages, prompt):
        for before, item in pairwise([{}, *messages, {}]):
            needed = self._before.get(item.get("id"))
            if needed and needed != before.get("id"):
                return f"Item '{item['id']}' was provided without its required item '{needed}'."
            if before.get("type") == "reasoning" and not needed:
                return f"Item '{before['id']}' was provided without its required following item."
            if item.get("type") in ("reasoning", "web_search_call") and "id" not in item:
                return "Missing required parameter: 'id'."
        kinds = ("function_call", "function_call_output")
        return _unpaired(*([e["call_id"] for e in messages if e.get("type") == k] for k in kinds))


class AnthropicServer(Provider):
    """Thinking is refused after any prompt but its own, and a tool loop must keep its thinking."""

    def __init__(self):
        super().__init__()
        self.url = self.url.removesuffix("/v1")

    def answer_with(self, text, number, prompt):
        call = {"type": "tool_use", "id": f"toolu_{number}", "name": "weather", "input": {}}
        asked = " ".join(word for word in self.secrets if word in self.question)
        page = {"type": "web_search_result", "title": "A page", "url": "https://example.com"}
        search = [
            {
                "type": "server_tool_use",
                "id": f"srvtoolu_{number}",
                "name": "web_search",
                "input": {"query": asked},
            },
            {
                "type": "web_search_tool_result",
                "tool_use_id": f"srvtoolu_{number}",
                "content": [page | {"encrypted_content": ENCRYPTED}],
            },
        ]
        return {
            "id": f"msg_{number}",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [
                {"type": "thinking", "thinking": "Let me see.", "signature": _signed(prompt)},
                *search * self.searches,
                {"type": "text", "text": text} if text else call,
            ],
            "stop_reason": "end_turn" if text else "tool_use",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def problem(self, messages, prompt):
        for index, message in enumerate(messages):
            for part in _parts(message):
                if part["type"] == "thinking" and part["signature"] != _signed(prompt[: index + 2]):
                    return f"messages.{index}: The block is bound to a different conversation."
        turn = [*takewhile(lambda each: not _is_users(each), reversed(messages))]
        if turn and _parts(turn[-1])[0]["type"] != "thinking":
            return "A final `assistant` message must start with a thinking block."
        parts = [part for message in messages for part in _parts(message)]
        calls = [part["id"] for part in parts if part["type"].endswith("tool_use")]
        return _unpaired(calls, [part["tool_use_id"] for part in parts if "tool_use_id" in part])


def _unpaired(calls, results):
    return calls != results and f"The calls {calls} have the results {results}."


def _parts(message):
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _is_users(message):
    return message.get("role") == "user" and any("text" in part for part in _parts(message))


def _turn_under_way(messages):
    """The user's last words, and how many tool results have followed them."""
    steps = [*takewhile(lambda each: not _is_users(each), reversed(messages))]
    question = json.dumps(messages[-len(steps) - 1]).rpartition("</memory>")[2]
    return question, json.dumps(steps).count("It is sunny.")


def _signed(prompt):
    return hashlib.sha256("\n".join(prompt).encode()).hexdigest()[:16]


def _canonical(part):
    """A string is short for one text block."""
    if isinstance(part, dict) and isinstance(part.get("content"), str):
        part = part | {"content": _parts(part)}
    return json.dumps(part, sort_keys=True)
