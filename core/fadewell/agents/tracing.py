"""Seeing what a turn was given: as a record, and without any text as a span and in the log."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from typing import Any, Self

from fadewell.records import Context, Level
from fadewell.text.tokens import TokenCounter

Observer = Callable[[str, Callable[[], Context]], Context]
"""Runs a recall for a query, and tells its framework of it."""

_log = logging.getLogger("fadewell")


@dataclass(frozen=True)
class RecalledItem:
    """One memory of a block. `tokens` counts what was shown of its text."""

    id: str
    score: float | None
    tokens: int
    level: Level
    section: str  # As `ContextItem.section`, or "correction".
    shared_from: str | None = None


@dataclass(frozen=True)
class Recalled:
    """What one turn was given. `text` is empty once the block has left the prompt."""

    items: tuple[RecalledItem, ...] = ()
    tokens: int = 0
    text: str = ""

    @classmethod
    def parse(cls, given: str, text: str | None) -> Self:
        """Format 2 kept each item's fields by name."""
        tokens, items = json.loads(given)
        read = (RecalledItem(**e) if isinstance(e, dict) else RecalledItem(*e) for e in items)
        return cls(tuple(replace(e, level=Level(e.level)) for e in read), tokens, text or "")

    def dump(self) -> str:
        """All but the text."""
        return json.dumps([self.tokens, list(map(astuple, self.items))], separators=(",", ":"))


def items_of(context: Context, count: TokenCounter) -> list[RecalledItem]:
    return [
        RecalledItem(i.memory.id, i.score, count(i.text), i.level, i.section, i.memory.shared_from)
        for i in context.items
    ]


def unobserved(query: str, recall: Callable[[], Context]) -> Context:
    return recall()


@contextmanager
def traced(name: str) -> Iterator[dict[str, Any]]:
    """Time a step. What the block puts in the dict goes to the log and to the step's span."""
    facts: dict[str, Any] = {}
    began = time.perf_counter()
    with _span(f"fadewell.{name}", facts):
        yield facts
    _log.debug("%s took %.1f ms: %s", name, 1000 * (time.perf_counter() - began), facts)


@contextmanager
def _span(name: str, facts: dict[str, Any]) -> Iterator[None]:
    """A span, but only if the application has imported OpenTelemetry itself."""
    if not hasattr(trace := sys.modules.get("opentelemetry.trace"), "get_tracer") or not trace:
        yield
        return
    # An error's message may quote the text, so a span gets only its type.
    options = {"record_exception": False, "set_status_on_exception": False}
    with trace.get_tracer("fadewell").start_as_current_span(name, **options) as span:
        try:
            yield
        except Exception as error:
            span.set_status(trace.StatusCode.ERROR)
            span.set_attribute("error.type", type(error).__name__)
            raise
        span.set_attributes({f"fadewell.{key}": value for key, value in facts.items()})
