"""The links for what had ended."""

from collections.abc import Iterator

from fadewell.storage.migrations.format_3.memories import (
    EDITED,
    Link,
    Memory,
    OldStore,
    Statement,
)
from fadewell.storage.migrations.format_3.standing import standing
from fadewell.storage.migrations.format_3.words import Span, overlap, terms

_ABANDONED = "the user edited the conversation"
_DUPLICATE = "folded into a duplicate"
_SAID_AGAIN = "said again"
# The effect and the maker of each reason that is not the grammar's.
_REASONS = {
    EDITED: ("ends", "person"),
    _ABANDONED: ("ends", "person"),
    "replaced by the caller": ("ends", "person"),
    "changed, as the LLM judged": ("ends", "llm"),
    _DUPLICATE: ("repeats", "grammar"),
    _SAID_AGAIN: ("repeats", "grammar"),
}


def is_by_grammar(statement: Statement) -> bool:
    return statement.ended_at is not None and statement.reason not in _REASONS


def link_endings(store: OldStore, memory: Memory) -> None:
    """Its source must have its links already, since an entry stands as its words there do."""
    if memory.is_copy and _is_said_again_by_duplicate(store, memory):
        return
    copies = [each for each in memory.claims if each.is_copy]
    is_partly_restored = False
    for own in memory.statements:
        # An entry could be ended or restored without its source, so it has the last word.
        said = _in_entry(own, copies) or own
        is_partly_restored |= own.ended_at is not None and said.ended_at is None
        if said.ended_at is None or (memory.is_copy and said.reason != _SAID_AGAIN):
            continue
        link = _link(store, memory, said.ended_by, said.reason, said.ended_at)
        if not _is_on_whole(memory, said):
            _add(memory, link, own.span)
        elif not memory.is_copy and said.reason != memory.reason:
            _end_whole(memory, link, copies)
    if memory.valid_to is not None:
        link = _link(store, memory, memory.successor, memory.reason, memory.valid_to)
        is_open = standing(memory)["valid_to"] is None
        if memory.reason in _REASONS and (not memory.is_copy or link.effect == "repeats"):
            _end_whole(memory, link, copies)
        elif is_open and not is_partly_restored:
            _add(memory, link, memory.span)


def link_correction(entry: Memory, at: float) -> None:
    """The words that an entry was taken from have ended, and it shows in their place."""
    if entry.source and entry.source_span:
        link = Link("ends", "person", "corrected", at, entry.id, entry.id)
        _add(entry.source, link, entry.source_span)


def _in_entry(own: Statement, copies: list[Memory]) -> Statement | None:
    there = (each for e in copies if overlap(e.source_span, own.span) for each in e.statements)
    return next((e for e in there if e.text == own.text and e.reason not in _REASONS), None)


def _is_on_whole(memory: Memory, statement: Statement) -> bool:
    """Whether it ended only because all of its memory did."""
    if statement.reason == _SAID_AGAIN:
        endings = {(each.reason, each.ended_by) for each in memory.statements}
        return statement.is_opaque or len(endings) == 1
    return statement.reason in _REASONS and memory.valid_to is not None


def _is_said_again_by_duplicate(store: OldStore, entry: Memory) -> bool:
    """A folded fact's entry now goes with it, so the entry that it repeated holds again."""
    later = store.find(entry.scope, entry.successor) if entry.reason == _SAID_AGAIN else None
    fact = store.find(entry.scope, later.derived_from) if later and not later.valid_to else None
    return fact is not None and fact.reason == _DUPLICATE


def _link(
    store: OldStore, memory: Memory, ender_id: str | None, reason: str | None, at: float
) -> Link:
    effect, made_by = _REASONS.get(reason or "", ("ends", "grammar"))
    if reason == _ABANDONED:  # It counts as never having held.
        at = memory.valid_from
    link = Link(effect, made_by, reason or "", at, ender_id)
    ender = store.find(memory.scope, ender_id) if made_by == "grammar" else None
    if not (ender and ender.is_entry):
        return link
    source = store.find(memory.scope, ender.derived_from) if reason == _SAID_AGAIN else None
    if source and source.derived_from and source.derived_from == memory.derived_from:
        link = link._replace(made_by="llm")  # A turn's entry gave way to that of its fact.
    return link._replace(source=ender.derived_from if ender.is_copy else ender.id, claim=ender.id)


def _end_whole(memory: Memory, link: Link, copies: list[Memory]) -> None:
    """All but the words of an entry that the user has restored."""
    holding = [e.source_span for e in copies if e.source_span and e.valid_to is None]
    is_whole = not holding or link.effect == "repeats"
    for span in [memory.span] if is_whole else _between(memory.text, holding):
        _add(memory, link, span)


def _between(text: str, spans: list[Span]) -> Iterator[Span]:
    done = 0
    for start, stop in [*sorted(spans), (len(text), len(text))]:
        if terms(gap := text[done:start]):
            yield start - len(gap.lstrip(" ,.;:!?")), done + len(gap.rstrip())
        done = max(done, stop)


def _add(memory: Memory, link: Link, span: Span) -> None:
    source, words = memory.source, memory.source_span
    if source and words and link.effect == "ends":
        if memory.is_copy:
            memory, span = source, words
        elif not memory.is_entry:  # A model worded the fact, so its end only casts doubt.
            _add(source, link._replace(effect="may_change"), words)
    known = {(each.span, each.effect, each.claim or each.source) for each in memory.links}
    if (span, link.effect, link.claim or link.source) not in known:
        memory.links.append(link.on(span))
