"""The links for entries that the user forgot or rejected.

The older formats deleted such an entry and went on telling its words. They did not note which of
the two was meant, so the words are withheld, and never erased.
"""

import re
from collections.abc import Iterator

from fadewell.storage.migrations.format_1.entries import entry_texts
from fadewell.storage.migrations.format_3.endings import is_by_grammar
from fadewell.storage.migrations.format_3.memories import Link, Memory, OldStore, Statement
from fadewell.storage.migrations.format_3.placing import place
from fadewell.storage.migrations.format_3.words import WORD, Span, overlap, terms
from fadewell.text.digest import digest

_SENTENCE_BREAK = re.compile(
    r"(?<!\b[A-Z])(?<!\b[DMS][rst])(?<!\bMrs)\.\s|[!?…]\s|[。！？\n]"  # "Dr. Who" is no break.
)
_CLAUSE_BREAK = re.compile(
    r"(?:[,;:]|\s(?:and|but|so))\s+(?=(?:i|im|ive|we|my|our)\b)|\b(?:btw|anyway)\b", re.IGNORECASE
)
_CONDITION = re.compile(r"\W*(?:if|when|whenever|unless)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r" *(?:[^\w ]|$|(?:and|but|so|btw)\b)", re.IGNORECASE)
_CLOSING_MARKS = re.compile(r"[.,;:!。！，]*")


def withhold_forgotten(store: OldStore, memory: Memory) -> None:
    for span in _missing_entries(store, memory):
        if _went_as_earlier_version(store, memory, span):
            continue
        _withhold(memory, span)
        turn, quote = memory.source, memory.source_span
        if turn and quote and not memory.claims and not _is_quoted_by_another(memory, turn):
            _withhold(turn, quote)


def _missing_entries(store: OldStore, memory: Memory) -> list[Span]:
    if memory.is_entry or _had_its_entries_dropped(memory):
        return []
    living = [each.source_span for each in memory.entries if each.source_span]
    spans = [*_named_by_format_1(store, memory)]
    for end in _marked_ends(memory):
        if not any(start < end <= stop for start, stop in (*living, *spans)):
            spans.append((_clause_start(memory, end, [*living, *spans]), end))
    again = (rf"(?<!\w){re.escape(memory.text[slice(*span)])}(?!\w)" for span in spans)
    spans += [found.span() for each in list(again) for found in re.finditer(each, memory.text)]
    return [span for span in sorted(set(spans)) if not any(overlap(span, each) for each in living)]


def _named_by_format_1(store: OldStore, turn: Memory) -> Iterator[Span]:
    is_tool = (turn.role or turn.speaker or "").lower() in ("tool", "function")
    if turn.reader_version != 1 or turn.type != "turn" or turn.speaker_id == 1 or is_tool:
        return
    stored = {each.text for entry in turn.entries for each in entry.with_kin()}
    missing = set(entry_texts(each.body for each in turn.statements)) - stored
    if missing and store.kept_a_profile(turn):
        spans = (each.words for each in turn.statements if each.text in missing)
        yield from ((start, stop) for start, stop in spans if start < stop)


def _marked_ends(memory: Memory) -> Iterator[int]:
    """Format 2 kept a digest of where the entry's last word ended."""
    for word in WORD.finditer(memory.text) if memory.receipts else ():
        is_marked = digest("forgotten entry", memory.id, str(word.end())) in memory.receipts
        # A mark from before an edit may now fall on any word.
        if is_marked and (not memory.edited or _CLAUSE_END.match(memory.text, word.end())):
            yield word.end()


def _clause_start(memory: Memory, end: int, others: list[Span]) -> int:
    """Where the entry began was not kept. In doubt, more of its sentence is withheld."""
    text = memory.text
    start = max((each.end() for each in _SENTENCE_BREAK.finditer(text, 0, end)), default=0)
    if not _CONDITION.match(text, start):
        breaks = (each.end() for each in _CLAUSE_BREAK.finditer(text, start, end))
        start = max((each for each in breaks if each < end), default=start)
    start = max([start, *(stop for _, stop in others if stop < end)])
    first_word = WORD.search(text, start)
    return first_word.start() if first_word else start


def _had_its_entries_dropped(fact: Memory) -> bool:
    """Format 2 also marked the entries of an extracted fact that restated one of its turn's."""
    own = terms(fact.text)
    return any(
        overlap(entry.source_span, fact.source_span) or 2 * len(own & terms(entry.text)) >= len(own)
        for entry in (fact.source.entries if fact.source else ())
    )


def _went_as_earlier_version(store: OldStore, memory: Memory, span: Span) -> bool:
    """To forget an entry also deleted those that it had ended, which the user never asked for."""
    stated = [each for each in memory.statements if overlap(each.span, span)]
    return all(map(is_by_grammar, stated)) and any(
        _has_forgotten_ender(store, memory, each) for each in stated
    )


def _has_forgotten_ender(store: OldStore, memory: Memory, ended: Statement) -> bool:
    if not (later := store.find_with_kin(memory.scope, ended.ended_by)):
        return False
    place(later.source or later)
    missing = _missing_entries(store, later)
    understood = [each for each in later.statements if not each.is_opaque]
    enders = [e for e in understood if e.body.predicate == ended.body.predicate] or understood
    return bool(missing) and all(any(overlap(e.span, span) for span in missing) for e in enders)


def _is_quoted_by_another(fact: Memory, turn: Memory) -> bool:
    return any(overlap(e.source_span, fact.source_span) for e in turn.claims if e is not fact)


def _withhold(memory: Memory, span: Span) -> None:
    """It reaches the same words in earlier wordings, and the facts that a model took from them."""
    words = memory.text[slice(*span)]
    marks = _CLOSING_MARKS.match(memory.text, span[1])
    link = Link("withholds", "person", "forgotten", memory.valid_from)
    link = link.on((span[0], marks.end() if marks else span[1]))
    if words and link not in memory.links:
        memory.links.append(link)
        for wording in memory.wordings:
            if (start := wording.text.find(words)) >= 0:
                _withhold(wording, (start, start + len(words)))
        for claim in memory.claims:
            if not claim.edited and overlap(claim.source_span, span):
                _withhold(claim, claim.span)
