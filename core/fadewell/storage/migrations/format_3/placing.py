"""Finding the spans of statements, entries and extracted facts. Format 2 kept only their words."""

import json

from fadewell.storage.migrations.format_3.memories import Memory
from fadewell.storage.migrations.format_3.words import blank, locate, terms


def place(root: Memory) -> None:
    for memory in root.with_kin():
        borrowed = ((start, stop) for start, stop, _ in json.loads(memory.borrowed))
        own = blank(memory.text, borrowed, "\n")
        _place_statements(memory, own)
        for claim in memory.claims:
            _place_claim(claim, memory, own)


def _place_statements(memory: Memory, own: str) -> None:
    """Where all was understood, the words between two statements end with the second."""
    understood = [each for each in memory.statements if not each.is_opaque]
    is_all, done = len(understood) == len(memory.statements), 0
    for statement in understood:
        start, stop = statement.words = locate(own, statement.text, done) or (done, done)
        if is_all and _is_left_over(gap := own[done:start]):
            start -= len(gap.lstrip(" ,.;:!?"))
        if is_all and statement is understood[-1] and _is_left_over(own[stop:]):
            stop = len(own.rstrip())
        statement.span, done = (start, stop), stop


def _is_left_over(gap: str) -> bool:
    return "\n" not in gap.strip() and bool(terms(gap))


def _place_claim(claim: Memory, source: Memory, own: str) -> None:
    words = (claim.wordings or [claim])[0].text
    if not claim.is_entry:
        words = str(json.loads(claim.metadata).get("quote", words))
    elif words not in source.text and claim.valid_from > source.valid_from and not claim.edited:
        claim.edited = 1  # It was reworded, and its first wording has been forgotten.
        return
    if words in own:
        twins = [e.source_span[1] for e in source.entries if e.source_span and e.text == words]
        after = max(twins, default=0) if claim.is_entry else 0  # It may have been said twice.
        claim.source_span = locate(own, words, after if words in own[after:] else 0)
    else:  # Format 1 joined words that stood apart: "I'm allergic to" and "eggs".
        stated = (each.words for each in source.statements if each.text == words)
        claim.source_span = next(stated, None) or locate(source.text, words)
    if claim.is_entry and not claim.source_span:
        claim.edited = 1
