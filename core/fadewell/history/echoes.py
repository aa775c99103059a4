"""Forgetting a memory also takes it out of the assistant's replies that only repeated it."""

from collections.abc import Sequence

import numpy as np

from fadewell.storage.columns import with_columns
from fadewell.storage.ledger import Tables
from fadewell.storage.row import UNREAD, Row
from fadewell.storage.task_names import ANALYSE
from fadewell.text.echoes import Claim, term_digests
from fadewell.text.sentences import sentence_spans
from fadewell.text.speakers import ASSISTANT

_READ_CHARS = 2_000
_MOST_SOURCES = 200
_MOST_TERMS = 200
_MOST_POSTINGS = 2_000
_MOST_REPLIES = 500
_NEXT_TURNS = (1, 2, 3)


def replies_that_repeat(tables: Tables, forgotten: Sequence[Row]) -> list[tuple[Row, str]]:
    """Each such reply, and what is left of its text without the echoes."""
    sources = [r for r in forgotten if r.speaker.id != ASSISTANT and not r.is_document]
    sources = sources[:_MOST_SOURCES]
    said = [(row.at, term_digests(row.text[:_READ_CHARS])) for row in sources]
    doomed = {row.seq for row in forgotten}
    cut = [
        (reply, _without_echoes(reply.text, [terms for at, terms in said if at <= reply.at]))
        for reply in _replies(tables, sources, [terms for _, terms in said])
        if reply.seq not in doomed
    ]
    return [(reply, text) for reply, text in cut if text != reply.text]


def store_again(tables: Tables, reply: Row, text: str) -> None:
    """Put a deleted reply back in its place with other words, which the queue will analyse."""
    unread = with_columns(reply, reader_version=UNREAD, condenser=None, summary=None, essence=None)
    tables.memories.insert(with_columns(unread, text=text, dates={}, borrowed=()))
    tables.jobs.add(ANALYSE, reply.id)


def _replies(tables: Tables, sources: list[Row], said: list[frozenset[int]]) -> list[Row]:
    """The replies that follow the sources, and those anywhere that hold most of their terms."""
    if not sources:
        return []
    numbers = [r.turn_number + step for r in sources if r.turn_number for step in _NEXT_TURNS]
    terms = list(dict.fromkeys(term for each in said for term in each))[:_MOST_TERMS]
    postings = [np.empty(0, np.int64), *tables.passages.postings(terms, _MOST_POSTINGS)]
    seqs, held = np.unique(np.concatenate(postings), return_counts=True)
    likely = seqs[np.argsort(-held, kind="stable")][: min((held > 1).sum(), _MOST_REPLIES)]
    rows = tables.memories.with_ids(set(tables.passages.owner_ids(likely.tolist()).values()))
    rows += tables.memories.with_seqs(tables.threads.memories_in(numbers))
    return list({row.seq: row for row in rows if row.speaker.id == ASSISTANT}.values())


def _without_echoes(text: str, sources: list[frozenset[int]]) -> str:
    kept, done = [], 0
    for start, stop in sentence_spans(text):
        if any(map(Claim(text[start:stop]).repeats, sources)):
            kept.append(text[done:start].rstrip(" "))
            done = stop
    return "".join([*kept, text[done:]]).strip() if kept else text
