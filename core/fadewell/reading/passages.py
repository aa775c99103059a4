"""The part of a reading that needs only the embedder: passages and dates."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import islice

from fadewell.models.embedding.base import Vectors
from fadewell.reading.reader import Embed, Reading
from fadewell.storage.row import Row
from fadewell.storage.tables.passages import Passage
from fadewell.text.chunks import chunk_spans, sentence_passages
from fadewell.text.dates import Mention, describe, find_periods
from fadewell.text.digest import digest
from fadewell.text.entities import names_by_rule
from fadewell.text.questions import with_question
from fadewell.text.sentences import question_share, speaks_of_self
from fadewell.text.spans import Span, overlap
from fadewell.text.terms import index_terms

_TIME_WORD = re.compile(
    r"\b(?:ago|just|last|recently|since|(?:day|week|month|year)s?|\d\d?(?::\d\d| ?[ap]m))\b",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_LONGEST_EVENT = timedelta(days=31)
_MOST_DATES = 8
_SENTENCES_OF_TURN = 12
_SENTENCES_OF_FACT = 40


def read_entries(entries: Sequence[tuple[Row, Row]], embed: Embed) -> list[Reading]:
    """Each comes with its source, whose vector it shares if it is a sentence but for the stop."""
    sentences = {
        entry.text: f"{entry.text}."
        for source, entry in entries
        if entry.source_span and source.text.startswith(".", entry.source_span[1])
    }
    rows = [entry for _, entry in entries]
    return read_passages(rows, lambda texts: embed([sentences.get(each, each) for each in texts]))


def read_passages(rows: Sequence[Row], embed: Embed) -> list[Reading]:
    cuts = [(row, chunk_spans(row.text), _sentences(row)) for row in rows]
    texts = [_meant(row, span) for row, chunks, sentences in cuts for span in chunks + sentences]
    vectors = iter(embed(texts) if texts else ())
    readings = []
    for row, chunks, sentences in cuts:
        of_chunks = [_passage(row, span, next(vectors), is_sentence=False) for span in chunks]
        of_sentences = [_passage(row, span, next(vectors), is_sentence=True) for span in sentences]
        relative = (each for _, mentions in of_chunks for each in mentions if each.relative)
        dates = {m.phrase.lower(): describe(m.period) for m in islice(relative, _MOST_DATES)}
        readings.append(Reading(tuple(passage for passage, _ in of_chunks + of_sentences), dates))
    return readings


def _meant(row: Row, span: Span) -> str:
    """An answer's entry is found by its question too."""
    return with_question(row.text[slice(*span)], row.findings.question if row.is_entry else None)


def _sentences(row: Row) -> list[Span]:
    """Only a fact and the user's turn are searched by sentence too."""
    if not row.speaker.is_user or row.is_entry or row.is_document:
        return []
    return sentence_passages(row.text, _SENTENCES_OF_TURN if row.is_turn else _SENTENCES_OF_FACT)


def _passage(
    row: Row, span: Span, vector: Vectors, *, is_sentence: bool
) -> tuple[Passage, list[Mention]]:
    text = row.text[slice(*span)]
    is_borrowed = any(start <= span[0] < stop for start, stop, _ in row.findings.borrowed)
    chances = (chance for start, stop, chance in row.findings.told if overlap((start, stop), span))
    mentions = find_periods(text, row.moment)
    events = (m.period for m in mentions if m.period.end - m.period.start <= _LONGEST_EVENT)
    about = next(events, None)
    digests = tuple(digest(term) for term in index_terms(text))
    passage = Passage(
        *span,
        is_sentence=int(is_sentence),
        is_personal=int(not is_borrowed and speaks_of_self(text)),
        tells=max(chances, default=0),
        asks=question_share(text),
        tells_time=int(bool(mentions or _TIME_WORD.search(text))),
        has_names=int(bool(names_by_rule(text))),
        has_number=int(bool(_DIGIT.search(text))),
        new_terms=len(set(digests)),
        about_from=about.start.timestamp() if about else None,
        about_to=about.end.timestamp() if about else None,
        terms=digests,
        vector=vector,
    )
    return passage, mentions
