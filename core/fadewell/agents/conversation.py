"""One thread of an agent: the prompt for each model call, and storing what was said.

Every adapter makes the same two calls, and hands over its whole history each time. For example,
if Ana is known to be vegan and to live in Hanoi:

    prompt([user "what should i cook?"])
        sends  [user BLOCK(vegan, Hanoi) + "what should i cook?"]
    save([user "what should i cook?", assistant "Try pho chay."])
        stores both messages, and queues their analysis
    prompt([..., user "and for dessert?"])
        sends  [user BLOCK(vegan, Hanoi) + "what should i cook?",     the same bytes as before
                assistant "Try pho chay.",
                user "and for dessert?"]                              no block: nothing is lacking

The blocks are in the ledger and not in the history, so any process can do the next turn.

| Step | Module |
|---|---|
| Find the history among the recorded conversations | `matching` |
| Store the messages that `writing.replays` finds new, and record them | `transcript`, `recording` |
| Outdate what an edit or a regenerated reply has replaced | `branches` |
| Act on a request to forget, and say what was done | `port`, `notices` |
| Take out what is forgotten, hold the limits, add the block | `prompting`, `redacting`, `blocks` |
| Apply that to the framework's own messages | `layout` |
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from fadewell.agents import redacting, tracing, window
from fadewell.agents.blocks import Recaller
from fadewell.agents.layout import Layout, Prompt
from fadewell.agents.matching import DEFAULT_THREAD
from fadewell.agents.messages import Message, label
from fadewell.agents.notices import FAILED, NOTICES
from fadewell.agents.port import AgentPort
from fadewell.agents.prompting import Prompter
from fadewell.agents.recording import Call, Recorder
from fadewell.agents.settings import Settings, guarded, user_memory
from fadewell.agents.tracing import Observer, Recalled
from fadewell.agents.transcript import Transcript
from fadewell.calls import checks
from fadewell.history.links import ABANDONED
from fadewell.privacy.requests import Request
from fadewell.reading.reader import lead_of
from fadewell.text.digest import digest
from fadewell.text.speakers import ASSISTANT, is_tool, speaker_id_of
from fadewell.user import UserMemory

_RESUMED_TURNS = 100  # At least, and fewer than twice as many.


class Conversation:
    """Make one for each model call."""

    def __init__(
        self,
        memory: UserMemory,
        thread: object = None,
        settings: Settings | None = None,
        observe: Observer = tracing.unobserved,
    ) -> None:
        self.memory = user_memory(memory)
        self.thread = DEFAULT_THREAD if thread is None else label(thread)
        self.settings = settings or Settings()
        self._port = AgentPort(memory)
        self._transcript = Transcript(self._port, self.thread, self.settings)
        self._recorder = Recorder(self._transcript)
        self._recaller = Recaller(memory, observe)

    def using(self, **changes: Any) -> "Conversation":
        """The same thread, with other settings."""
        settings = replace(self.settings, **changes)
        return Conversation(self.memory, self.thread, settings, self._recaller.observe)

    def prompt(
        self,
        history: Sequence[Message],
        *,
        question: Message | None = None,
        apart: bool = False,
        store_all: bool = False,
        is_rewound: Callable[[], bool] = lambda: False,
    ) -> Prompt:
        """What to send. Earlier exchanges are stored, and with `store_all` the one under way too.

        `question` is the user's message, if a summary or a trimmer has taken it from the history.
        `apart` is for a question that is not in the framework's history yet: its block is made
        anew, as a message of its own. `is_rewound` is asked when the history differs from the
        record, and tells whether the user went back to edit it.
        """
        with guarded(self.settings.on_error, "recalling"):
            current, is_trimmed = window.current(history), question is not None
            question = question or (history[current:] or [Message("user", "")])[0]
            is_answered = current < len(history) and history[-1].is_answer
            request = None if is_answered else self._request_in(question, history, current)
            call = Call(
                history,
                fresh_from=current,
                due_until=len(history) if store_all or (request and not apart) else current,
                for_prompt=True,
                is_trimmed=is_trimmed,
                is_rewound=is_rewound,
            )
            conversation = self._recorder.record(call)
            notice = request and self._notice(request, conversation, history)
            said = self._ids_of(question) if is_trimmed else []
            prompt = None
            while prompt is None:
                prompter = Prompter(self._transcript, history, conversation, notice)
                prompt = prompter.prompt(self._recaller, question, said, apart=apart)
            return prompt
        bound = [i for i, message in enumerate(history) if message.is_bound]
        return Prompt(list(range(len(history))), unbound=bound)

    def save(
        self, history: Sequence[Message], *, fresh_from: int | None = None, over: bool = False
    ) -> bool:
        """Store what is new in a history, and say whether that worked.

        The messages from `fresh_from` on were just said. By default that is the last exchange.
        It counts as `over` by itself when it ends with an answer.
        """
        if window.first(history) == len(history):
            return True
        with guarded(self.settings.on_error, "storing a turn"):
            current = window.current(history)
            call = Call(
                history,
                fresh_from=current if fresh_from is None else fresh_from,
                due_until=len(history),
                over=over or history[-1].is_answer,
                is_request=self._request_in(history[current], history, current) is not None,
            )
            self._recorder.record(call)
            return True
        return False

    def without_forgotten(self, history: Sequence[Message]) -> Prompt:
        """The whole history, less what has been forgotten. It has no blocks."""
        everything = list(range(len(history)))
        with guarded(self.settings.on_error, "reading the history"):
            found = redacting.redact(self._transcript, history, everything, len(history))
            texts = redacting.texts(self._transcript.port, history, found)
            edited = min([*found.dropped, *texts], default=None)
            later = [] if edited is None else everything[window.opening(history, edited) :]
            return Prompt([i for i in everything if i not in found.dropped], texts, later)
        return Prompt(everything)

    def resume(self) -> list[Message]:
        """The end of the stored thread, as a history to go on from."""
        return [
            Message(
                "assistant" if speaker_id_of(m.speaker or "", m.role, "") == ASSISTANT else "user",
                m.text,
                id=m.recall_key,
                stored=True,
            )
            for m in self._port.last_turns(self.thread, _RESUMED_TURNS)
            if not is_tool(m.speaker, m.role) and m.reason != ABANDONED
        ]

    def recalled(self, turns_back: int = 0) -> Recalled:
        """What the thread's latest turn was given, or the one so many turns before it."""
        turns_back = checks.whole(turns_back, "turns_back")
        with self._port.prompts() as prompts:
            conversation = prompts.latest(digest(self.thread))
            if not (conversation and (given := prompts.given(conversation, turns_back))):
                return Recalled()
        items, block, layout = given
        is_unshared = set(Layout.parse(layout).scopes) - set(self._port.scope_digests())
        return Recalled.parse(items, "" if is_unshared else block)

    def has_stored(self, message_id: object) -> bool:
        return bool(self._port.locate(self.thread, [label(message_id)]))

    def _notice(self, request: Request, conversation: int, history: Sequence[Message]) -> str:
        """Later steps of its turn do not act on it again: they would reach what came since."""
        if len(history) > (current := window.current(history)) + 1:
            return ""
        with guarded(self.settings.on_error, "forgetting"):
            return NOTICES[self._port.outcome(request, conversation, current)]
        return FAILED

    def _request_in(
        self, question: Message, history: Sequence[Message], position: int
    ) -> Request | None:
        """A request to forget counts whatever `capture` says."""
        turns = question.turns() if question.role == "user" else []
        lead = lead_of(None, window.said_before(history, position))
        with guarded(self.settings.on_error, "reading a message"):
            return self._port.request_in(turns[0], self.thread, lead) if turns else None
        return None

    def _ids_of(self, message: Message) -> list[str]:
        found = self._transcript.candidates(self._transcript.turns([message], [0]))
        return [memory_id for ids in found for memory_id in ids]
