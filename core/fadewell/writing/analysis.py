"""All the slow work of a write: chunking, embedding and parsing. It holds no lock."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from fadewell.condense.extractive import condense
from fadewell.embedding.base import Vectors
from fadewell.operation import Operation
from fadewell.storage.tables.memories import Row
from fadewell.storage.tables.passages import Passage
from fadewell.text.chunks import chunk_spans, sentence_passages
from fadewell.text.dates import Mention, describe, find_periods
from fadewell.text.digest import digest
from fadewell.text.entities import names_by_rule
from fadewell.text.reader import Reading, read_by_rule
from fadewell.text.sentences import question_share, speaks_of_self
from fadewell.text.speakers import ASSISTANT, USER, is_tool
from fadewell.text.terms import index_terms
from fadewell.writing.drafts import draft_profile_entry

EXTRACTIVE = "extractive"

_TIME_WORD = re.compile(
    r"\b(?:ago|just|last|recently|since|(?:day|week|month|year)s?|\d\d?(?::\d\d| ?[ap]m))\b",
    re.IGNORECASE,
)
_LONGEST_EVENT = timedelta(days=31)
_MOST_DATES = 8
_SENTENCES_OF_TURN = 12
_SENTENCES_OF_NOTE = 40
_MOST_ENTRIES = 8


class _Span(NamedTuple):
    start: int
    stop: int
    is_sentence: int


@dataclass
class Analysed:
    row: Row
    passages: list[Passage]
    reading: Reading
    entries: list["Analysed"] = field(default_factory=list)  # What a turn adds to the profile.
    similar: dict[str, float] = field(default_factory=dict)  # Memory ids, found by `linking`.


def analyse(
    op: Operation,
    rows: Sequence[Row],
    *,
    with_profile: bool = True,
    known_vectors: dict[str, Vectors] | None = None,
) -> list[Analysed]:
    """No text is embedded twice. `known_vectors` may supply some, and gains the others."""
    known = {} if known_vectors is None else known_vectors
    analysed = []
    for row, cut, reading in zip(rows, _cut(op, rows, known), read(op, rows), strict=True):
        passages = [passage for passage, _ in cut]
        row = row._replace(
            reader_version=op.parts.reader.version,
            dates=_relative_dates([found for p, found in cut if not p.is_sentence]),
        )
        if op.config.fidelity.enabled:
            row = row._replace(**condensed_columns(row.text, reading))  # type: ignore[arg-type]
        analysed.append(Analysed(row, passages, reading))
    if with_profile and op.config.writing.profile:
        _add_profile_entries(op, analysed, known)
    return analysed


def cut_passages(op: Operation, rows: Sequence[Row]) -> list[list[Passage]]:
    """Each row's searchable passages, without the parser's work."""
    return [[passage for passage, _ in cut] for cut in _cut(op, rows, {})]


def read(op: Operation, rows: Sequence[Row]) -> list[Reading]:
    parsed = [row for row in rows if _needs_reader(row)]
    quickly = not any(row.is_fact for row in parsed)
    readings = iter(op.parts.reader.read([row.text for row in parsed], quickly=quickly))
    return [next(readings) if _needs_reader(row) else read_by_rule(row.text) for row in rows]


def _needs_reader(row: Row) -> bool:
    """Documents and the assistant's advice outdate nothing, so their statements are not read."""
    return not row.is_document and row.speaker_id != ASSISTANT


def condensed_columns(text: str, reading: Reading) -> dict[str, str | None]:
    summary, essence = condense(text, [*reading.names, *reading.quantities])
    return {
        "condenser": EXTRACTIVE,
        "summary": None if summary == text else summary,
        "essence": None if essence == text else essence,
    }


def _cut(
    op: Operation, rows: Sequence[Row], known: dict[str, Vectors]
) -> list[list[tuple[Passage, list[Mention]]]]:
    op.parts.settle_embedder()
    op.parts.classifiers.prepare()
    spans = [(row, _spans(row)) for row in rows]
    texts = [row.text[span.start : span.stop] for row, own in spans for span in own]
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        known.update(zip(new, op.parts.encoder.passages(new), strict=True))
    return [
        [_passage(row, span, known[row.text[span.start : span.stop]]) for span in own]
        for row, own in spans
    ]


def _spans(row: Row) -> list[_Span]:
    """Chunks, and then the sentences of a note or of the user's turn. Others get chunks alone."""
    spans = [_Span(*span, is_sentence=0) for span in chunk_spans(row.text)]
    if not row.is_entry and (row.speaker_id == USER or (row.role or "").lower() == "user"):
        most = _SENTENCES_OF_TURN if row.is_turn else _SENTENCES_OF_NOTE
        spans += [_Span(*span, is_sentence=1) for span in sentence_passages(row.text, most)]
    return spans


def _passage(row: Row, span: _Span, vector: Vectors) -> tuple[Passage, list[Mention]]:
    text = row.text[span.start : span.stop]
    is_borrowed = any(start <= span.start < stop for start, stop, _ in row.borrowed)
    mentions = find_periods(text, row.moment)
    events = (m.period for m in mentions if m.period.end - m.period.start <= _LONGEST_EVENT)
    about = next(events, None)
    digests = [digest(term) for term in index_terms(text)]
    passage = Passage(
        *span,
        is_personal=int(not is_borrowed and speaks_of_self(text)),
        asks=question_share(text),
        tells_time=int(bool(mentions or _TIME_WORD.search(text))),
        has_names=int(bool(names_by_rule(text))),
        new_terms=len(set(digests)),
        about_from=about.start.timestamp() if about else None,
        about_to=about.end.timestamp() if about else None,
        terms=digests,
        vector=vector,
    )
    return passage, mentions


def _relative_dates(mentions: list[list[Mention]]) -> dict[str, str]:
    relative = (mention for found in mentions for mention in found if mention.relative)
    return {m.phrase.lower(): describe(m.period) for m in islice(relative, _MOST_DATES)}


def _is_by_a_person(row: Row) -> bool:
    return row.is_turn and row.speaker_id != ASSISTANT and not is_tool(row.speaker, row.role)


def _add_profile_entries(
    op: Operation, analysed: list[Analysed], known: dict[str, Vectors]
) -> None:
    drafts = [
        (item, draft_profile_entry(item.row, text))
        for item in analysed
        if _is_by_a_person(item.row)
        for text in item.reading.standing[:_MOST_ENTRIES]
    ]
    if drafts:
        entries = analyse(op, [row for _, row in drafts], with_profile=False, known_vectors=known)
        for (item, _), entry in zip(drafts, entries, strict=True):
            item.entries.append(entry)
