"""One turn's block: what the prompt lacks, and corrections to what it has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fadewell.agents import corrections, tracing
from fadewell.agents.corrections import Correction
from fadewell.agents.port import AgentPort
from fadewell.agents.tracing import Observer, Recalled, RecalledItem
from fadewell.errors import StorageError
from fadewell.recall.context.profile import TODAY
from fadewell.records import Context, ContextItem, Level, Turn
from fadewell.storage.row import Row
from fadewell.storage.tables.prompts import How, Shown
from fadewell.text.envelope import CLOSING, wrap
from fadewell.text.tokens import TokenCounter
from fadewell.user import UserMemory

_TRIES = 3


@dataclass(frozen=True)
class Held:
    """What a prompt holds already."""

    whole: Sequence[str] = ()
    parts: Mapping[str, str] = field(default_factory=dict)  # By id, the blocks that have a part.
    corrections: Sequence[Correction] = ()
    dated: str = ""  # The latest block that tells the day.
    notice: str = ""  # What was done about a request to forget.


@dataclass(frozen=True)
class Block:
    recalled: Recalled = field(default_factory=Recalled)
    shown: Sequence[Shown] = ()


def held_by(
    port: AgentPort, conversation: int, start: int, current: int, sent: Mapping[int, str]
) -> Held:
    """A conversation's prompt from `start` on. `sent` is its blocks, by position."""
    with port.prompts() as prompts:
        whole = prompts.whole_ids(conversation, start, current)
        partial = prompts.partial_ids(conversation, start)
        suspects = prompts.maybe_changed(conversation, start, corrections.PLAIN)
    parts: dict[str, str] = {}
    for memory_id, position in partial:
        parts[memory_id] = parts.get(memory_id, "") + sent.get(position, "")
    due = corrections.due(port, suspects, set(whole)) if suspects else []
    dated = max((i for i, text in sent.items() if f"\n{TODAY}" in text), default=-1)
    return Held(whole, parts, due, sent.get(dated, ""))


def fitting(due: Sequence[Correction], budget: int, count: TokenCounter) -> list[Correction]:
    """As many corrections as fit in half of the budget."""
    kept: list[Correction] = []
    for each in due:
        if count(wrap([c.line for c in [*kept, each]])) <= budget // 2:
            kept.append(each)
    return kept


@dataclass(frozen=True)
class Recaller:
    memory: UserMemory
    observe: Observer

    def block(
        self, position: int, query: str, recent: list[Turn], budget: int, held: Held
    ) -> Block:
        with tracing.traced("recall") as facts:
            block = self._block(position, query, recent, budget, held)
            items = block.recalled.items
            facts.update(
                ids=[item.id for item in items],
                scores=[round(item.score or 0.0, 3) for item in items],
                tokens=block.recalled.tokens,
                budget=budget,
            )
        return block

    def _block(
        self, position: int, query: str, recent: list[Turn], budget: int, held: Held
    ) -> Block:
        port, count = AgentPort(self.memory), AgentPort(self.memory).counter()
        lines = [each.line for each in held.corrections]
        if held.notice and count(wrap([*lines, held.notice])) <= budget:
            lines.append(held.notice)
        given = [each.new for each in held.corrections if each.new]
        exclude = [*held.whole, *(row.id for row in given)]
        known = {row.memory_id: row.text for row in given} | {**held.parts}
        room = max(0, budget - sum(count(f"{line}\n") + 1 for line in lines))

        def recall() -> Context:
            return self.memory.context(query, room, exclude=exclude, recent=recent, known=known)

        for _ in range(_TRIES):
            context = self.observe(query, recall)
            sources = [item.memory.derived_from for item in context.items]
            rows = port.rows([*(item.memory.id for item in context.items), *filter(None, sources)])
            if all(_is_current(item, rows) for item in context.items):
                break
        else:
            raise StorageError("The recalled memories kept changing. Try again.")
        text = _joined(context.text if context.items else "", lines)
        text = _dated_once(text, held.dated, port.date_line, lambda text: count(text) <= budget)
        items = [*tracing.items_of(context, count), *_corrected(held.corrections, count)]
        shown = _shown(position, context, rows, held.corrections, port.now)
        return Block(Recalled(tuple(items), count(text) if text else 0, text), list(shown))


def _is_current(item: ContextItem, rows: dict[str, Row]) -> bool:
    """A memory that was deleted or edited during the recall must not live on in a block."""
    row = rows.get(item.memory.id)
    return row is not None and row.readable(row.text) == item.memory.text


def _joined(context: str, lines: list[str]) -> str:
    if not context or not lines:
        return context or (wrap(lines) if lines else "")
    return "\n".join([context.removesuffix(f"\n{CLOSING}"), *lines, CLOSING])


def _dated_once(text: str, dated: str, today: str, fits: Callable[[str], bool]) -> str:
    """Drop today's date if an earlier block has it. Add it if that block has an older one."""
    if f"\n{today}\n" in dated:
        return text.replace(f"\n{today}\n", "\n", 1)
    if not dated or f"\n{today}\n" in text:
        return text
    with_date = text.replace("\n", f"\n{today}\n", 1) if text else wrap([today])
    return with_date if fits(with_date) else text


def _corrected(due: Sequence[Correction], count: TokenCounter) -> Iterator[RecalledItem]:
    for each in due:
        row = each.new or each.old[0]
        yield RecalledItem(
            row.id, None, count(each.line), Level.FULL, "correction", row.shared_from
        )


def _shown(
    position: int, context: Context, rows: dict[str, Row], due: Sequence[Correction], now: float
) -> Iterator[Shown]:
    def entry(how: How, row: Row, whole: bool) -> Shown:
        return Shown(position, how, row.id, row.seq, int(whole), corrections.version(row, now))

    for item in context.items:
        row = rows[item.memory.id]
        yield entry(How.BLOCK, row, item.text == item.memory.text)
    for item in context.items:  # A profile entry is a part of its source, or all of it.
        if source := rows.get(item.memory.derived_from or ""):
            yield entry(How.BLOCK, source, item.text == source.text)
    for each in due:
        yield from (entry(How.CORRECTION, row, whole=False) for row in each.old)
        if each.new:
            yield entry(How.BLOCK, each.new, corrections.is_given_whole(each.new))
