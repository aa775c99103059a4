"""The assistant's sentences that only repeated a memory, and so must go when it does."""

from collections.abc import Sequence

import numpy as np

from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.echoes import Sentence, term_digests
from fadewell.text.sentences import sentence_spans
from fadewell.text.spans import Span
from fadewell.text.speakers import ASSISTANT

_READ_CHARS = 2_000
_MOST_SOURCES = 200
_MOST_TERMS = 200
_MOST_POSTINGS = 2_000
_MOST_REPLIES = 500
_NEXT_TURNS = (1, 2, 3)


def echoes_of(tables: Tables, forgotten: Sequence[Row]) -> list[tuple[Row, list[Span]]]:
    """Each such reply, with the spans of its echoes."""
    sources = [r for r in forgotten if r.speaker.id != ASSISTANT and not r.is_document]
    sources = sources[:_MOST_SOURCES]
    said = [(row.at, term_digests(row.text[:_READ_CHARS])) for row in sources]
    doomed = {row.seq for row in forgotten}
    found = [
        (reply, _echoes_in(reply.text, [terms for at, terms in said if at <= reply.at]))
        for reply in _replies(tables, sources, [terms for _, terms in said])
        if reply.seq not in doomed
    ]
    return [(reply, spans) for reply, spans in found if spans]


def _replies(tables: Tables, sources: list[Row], said: list[frozenset[int]]) -> list[Row]:
    """The replies that follow the sources, and those anywhere that hold most of their terms."""
    if not sources:
        return []
    numbers = [r.turn_number + step for r in sources if r.turn_number for step in _NEXT_TURNS]
    terms = list(dict.fromkeys(term for each in said for term in each))[:_MOST_TERMS]
    postings = [np.empty(0, np.int64), *tables.passages.postings(terms, _MOST_POSTINGS)]
    seqs, held = np.unique(np.concatenate(postings), return_counts=True)
    likely = seqs[np.argsort(-held, kind="stable")][: min((held > 1).sum(), _MOST_REPLIES)]
    rows = tables.memories.with_ids(
        {each.id for each in tables.passages.owners(likely.tolist()).values()}
    )
    rows += tables.memories.with_seqs(tables.threads.memories_in(numbers))
    rows += tables.memories.queued(_MOST_REPLIES)
    return list({row.seq: row for row in rows if row.speaker.id == ASSISTANT}.values())


def _echoes_in(text: str, sources: list[frozenset[int]]) -> list[Span]:
    spans = sentence_spans(text)
    return [span for span in spans if any(map(Sentence(text[slice(*span)]).repeats, sources))]
