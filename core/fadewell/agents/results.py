"""What a tool tells a model: always one block of data, and never over its budget."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fadewell.condense.extractive import shorten
from fadewell.context.lines import code_line, split_title
from fadewell.errors import InvalidInputError
from fadewell.records import Memory, State
from fadewell.text.envelope import escape, wrap
from fadewell.text.terms import terms
from fadewell.text.tokens import TokenCounter

_CONDENSED_CHARS = 20_000
_MOST_CHARS_PER_TOKEN = 16


@dataclass(frozen=True)
class Sheet:
    """Room for one result."""

    count: TokenCounter
    budget: int

    def holds(self, lines: list[str]) -> bool:
        text = wrap(lines)
        return len(text) <= self.budget * _MOST_CHARS_PER_TOKEN and self.count(text) <= self.budget

    def report(self, headline: str, details: Sequence[str] = ()) -> str:
        """A headline, and as many of the details as fit."""
        lines = [headline]
        for detail in details:
            if self.holds([*lines, detail]):
                lines.append(detail)
        return wrap(lines)

    def listing(self, memories: Sequence[Memory], query: str) -> str:
        """The best memory as fully as it fits, the others in brief, and then in more detail."""
        forms = [list(_forms(memory, query)) for memory in memories]
        lines: dict[int, str] = {}

        def place(rank: int, choices: list[str]) -> None:
            fitting = (line for line in choices if self.holds([*(lines | {rank: line}).values()]))
            if line := next(fitting, None):
                lines[rank] = line

        for rank, choices in enumerate(forms):
            place(rank, choices[-2:] if rank else choices)
        for rank in list(lines)[1:]:
            place(rank, forms[rank])
        return wrap(list(lines.values()))

    def page(self, memory: Memory, offset: int) -> str:
        """A memory's text from `offset` on. What does not fit is left for the next call."""
        if not (rest := memory.text[offset:]):
            raise InvalidInputError(f"offset must be under {len(memory.text)}, where it ends.")
        if self.holds(whole := [_line(memory, rest)]):
            return wrap(whole)

        def lines(length: int) -> list[str]:
            more = f"More: {memory.recall_key} with offset={offset + length}"
            return [f"* {escape(rest[:length])}", more]

        lengths = range(1, min(len(rest), self.budget * _MOST_CHARS_PER_TOKEN) + 1)
        length = bisect_right(lengths, False, key=lambda tried: not self.holds(lines(tried)))
        return wrap(lines(length))


def _forms(memory: Memory, query: str) -> Iterator[str]:
    """Lines for one memory, from its whole text down to its key."""
    title, body = split_title(memory.text, memory.metadata)
    texts = [memory.text]
    if head := body[:_CONDENSED_CHARS]:
        short = shorten(head, terms(query))
        texts += [title + short.summary, title + short.essence]
    for text in dict.fromkeys(texts):
        yield _line(memory, text, shortened=text != memory.text)
    yield f"[~] {memory.at.date()} | {memory.recall_key}"


def _line(memory: Memory, text: str, *, shortened: bool = False) -> str:
    parts = ["*", memory.at.date().isoformat()]
    if memory.state is State.SUPERSEDED:
        parts.append("(outdated)")
    elif memory.outdated:
        parts.append(f"(outdated in part: {escape('; '.join(memory.outdated), ' ')})")
    if shortened:
        parts.append("(shortened)")
    if memory.shared_from:
        parts.append(f"(from {escape(memory.shared_from, ' ')})")
    if memory.speaker:
        parts.append(f"{escape(memory.speaker, ' ')}:")
    parts.append(escape(text))
    if line := code_line(memory.metadata):
        parts.append(f"(line {line})")
    return " ".join([*parts, f"[{memory.recall_key}]"])
