"""How a history becomes a prompt. The layout is kept, so each prompt repeats the one before."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, Self

from fadewell.agents.messages import M, Message


@dataclass
class Layout:
    """Every edit of a conversation's history so far. Numbers are positions in that history."""

    start: int = 0  # The history limit cut all before this,
    before_start: list[int] = field(default_factory=list)  # but for these system messages.
    dropped: list[int] = field(default_factory=list)  # Cut for the limit, or forgotten.
    blanked: list[int] = field(default_factory=list)  # Forgotten, but their place is needed.
    unquoted: list[int] = field(default_factory=list)  # Sent without a forgotten tool result.
    shortened: dict[str, int] = field(default_factory=dict)  # By memory: sent without some words.
    unbound: list[list[int]] = field(default_factory=list)  # Starts and stops. See `Dialect`.
    resumed: list[int] = field(default_factory=list)  # A user's "go on" is sent before these.
    apart: list[int] = field(default_factory=list)  # Their block is a message of its own.

    cut_for: int | None = None  # The history limit at the last cut.
    prompted: int = -1  # The latest exchange that had a prompt.
    deleted: int = 0  # How many of its memories were gone when that was last acted on.
    deleted_in_turn: bool = False  # Whether that was during the latest exchange.
    is_stale: bool = False  # Another branch has edited the start that this one shared.
    tokens: int = 0  # What the messages and blocks before `counted` cost.
    counted: int = 0
    scopes: list[int] = field(default_factory=list)  # Digests of those that the blocks may quote.
    system_block: bool = False  # Whether the latest block went to the system prompt.

    @classmethod
    def parse(cls, text: str) -> Self:
        values = json.loads(text)
        format_2 = [[i, i + 1] for i in values.pop("thoughtless", ())]
        return cls(**{"unbound": format_2} | values)

    def dump(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))

    def kept(self, length: int, start: int = 0) -> list[int]:
        """The positions that are sent, from `start` on, of a history of this length."""
        rest, dropped = range(max(start, self.start), length), set(self.dropped)
        early = [i for i in self.before_start if i >= start]
        return early + ([i for i in rest if i not in dropped] if dropped else list(rest))

    def forget_after(self, position: int) -> None:
        """The messages after this one are no longer those that the layout was made for."""
        for name in ("dropped", "blanked", "unquoted", "apart"):
            setattr(self, name, [i for i in getattr(self, name) if i <= position])
        self.resumed = [i for i in self.resumed if i <= position + 1]
        self.unbound = [[a, min(b, position + 1)] for a, b in self.unbound if a <= position]
        self.shortened = {id: i for id, i in self.shortened.items() if i <= position}
        self.prompted = min(self.prompted, position)
        if self.counted > position:
            self.recount()

    def unbind(self, history: Sequence[Message], start: int, stop: int) -> None:
        """For the messages that no longer follow the prompt that they were written for."""
        if bound := [i for i in self.kept(stop, start) if history[i].is_bound]:
            first, end = bound[0], bound[-1] + 1
            met = [[first, end], *([a, b] for a, b in self.unbound if a <= end and first <= b)]
            joined = [min(a for a, _ in met), max(b for _, b in met)]
            self.unbound = sorted([joined, *(span for span in self.unbound if span not in met)])

    def unbound_from(self, start: int) -> list[int]:
        return [i for a, b in self.unbound for i in range(max(a, start), b)]

    def recount(self) -> None:
        self.tokens = self.counted = 0


class Dialect(Protocol[M]):
    """One framework's messages. No method changes the message that it is given."""

    def read(self, message: M) -> Message: ...

    def write(self, role: str, text: str) -> M: ...

    def with_text(self, message: M, text: str) -> M:
        """The message with this text in place of all its content."""

    def with_block(self, message: M, block: str) -> M:
        """A user's message, opened by a block."""

    def with_ending(self, message: M, block: str) -> M:
        """A system message, closed by a block."""

    def unbound(self, message: M) -> M | None:
        """The message without its thinking, reasoning and chain. None if it was nothing else.

        After an edit, the provider would refuse these, or find in them what was taken out.
        """


@dataclass(frozen=True)
class Prompt:
    """What to send, by position in the history."""

    kept: list[int]
    texts: dict[int, str] = field(default_factory=dict)  # In place of a message's own.
    unbound: Sequence[int] = ()
    blocks: dict[int, str] = field(default_factory=dict)  # Each opens the message at its position,
    apart: Sequence[int] = ()  # or, for these, goes before it as a user's message.
    system_block: str = ""


@dataclass(frozen=True)
class Writer(Generic[M]):
    """Applies a prompt to a framework's messages."""

    dialect: Dialect[M]
    prompt: Prompt

    def edited(self, messages: Sequence[M]) -> dict[int, M]:
        """The messages that are not sent as they are."""
        return {i: edit for i, edit in self._edits(messages).items() if edit is not None}

    def messages(self, messages: Sequence[M]) -> list[M]:
        """The whole prompt. A question that is not among `messages` yet leaves only its block."""
        prompt, edits, length = self.prompt, self._edits(messages), len(messages)
        chosen = {i: edits[i] if i in edits else messages[i] for i in prompt.kept if i < length}
        kept = [i for i, message in chosen.items() if message is not None]
        sent = [message for message in chosen.values() if message is not None]
        for i in sorted(set(prompt.apart) & prompt.blocks.keys(), reverse=True):
            sent.insert(bisect_left(kept, i), self.dialect.write("user", prompt.blocks[i]))
        return self._with_system_block(sent) if prompt.system_block else sent

    def _edits(self, messages: Sequence[M]) -> dict[int, M | None]:
        prompt, dialect, apart = self.prompt, self.dialect, set(self.prompt.apart)
        unbound = ((i, dialect.unbound(messages[i])) for i in prompt.unbound)
        edits = {i: edit for i, edit in unbound if edit is not messages[i]}
        edits |= {i: dialect.with_text(messages[i], text) for i, text in prompt.texts.items()}
        for i, block in prompt.blocks.items():
            if i not in apart:
                edits[i] = dialect.with_block(edits.get(i) or messages[i], block)
        return edits

    def _with_system_block(self, sent: list[M]) -> list[M]:
        if sent and self.dialect.read(sent[0]).role == "system":
            return [self.dialect.with_ending(sent[0], self.prompt.system_block), *sent[1:]]
        return [self.dialect.write("system", self.prompt.system_block), *sent]
