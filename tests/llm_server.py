"""An OpenAI-compatible chat server on loopback, with scripted replies.

with LLMServer("Summary: ...\\nEssence: ...", Reply(status=429)) as server:
    ...  # Call MODEL at server.url, with any OPENAI_API_KEY, then look at server.requests.
"""

import json
import threading
from dataclasses import dataclass

from tests.loopback import LoopbackServer, QuietHandler

MODEL = "openai/scripted"
TOKENS_PER_REPLY = 30


@dataclass(frozen=True)
class Reply:
    content: str | None = None  # The error message, if the status is not 200.
    status: int = 200
    finish_reason: str = "stop"
    body: bytes | None = None  # Sent as it is, in place of a well-formed answer.
    hang: bool = False  # Send nothing until the server closes.
    drop: bool = False  # Close the connection with no answer.

    def payload(self):
        if self.body is not None:
            return self.body
        if self.status != 200:
            return json.dumps({"error": {"message": self.content}}).encode()
        message = {"role": "assistant", "content": self.content}
        completion = {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": self.finish_reason}],
            "usage": {
                "prompt_tokens": TOKENS_PER_REPLY - 10,
                "completion_tokens": 10,
                "total_tokens": TOKENS_PER_REPLY,
            },
        }
        return json.dumps(completion).encode()


class LLMServer(LoopbackServer):
    """Gives its replies in order and then repeats the last.

    A reply is a string, a `Reply`, or a function from the request's JSON to either.
    """

    def __init__(self, *replies):
        super().__init__(_Handler)
        self.url += "/v1"
        self.replies = list(replies)
        self.requests = []
        self._lock = threading.Lock()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply


class _Handler(QuietHandler):
    def do_POST(self):
        reply = self.server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if reply.hang:
            self.server.closing.wait()
        if reply.hang or reply.drop:
            return
        payload = reply.payload()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)
