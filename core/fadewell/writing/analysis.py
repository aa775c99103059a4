"""All the slow work of a write: chunking, embedding and parsing. It holds no lock."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import condense
from fadewell.models.embedding.base import Vectors
from fadewell.reading.authorship import own_text
from fadewell.reading.moves import with_moves_checked
from fadewell.reading.reader import Reading, read_by_rule
from fadewell.runtime.forking import no_fork
from fadewell.storage.columns import with_columns
from fadewell.storage.row import Row
from fadewell.storage.tables.passages import Passage
from fadewell.storage.tables.statements import StatementRow
from fadewell.text.chunks import chunk_spans, sentence_passages
from fadewell.text.dates import Mention, describe, find_periods
from fadewell.text.digest import digest
from fadewell.text.entities import names_by_rule
from fadewell.text.sentences import question_share, speaks_of_self
from fadewell.text.speakers import ASSISTANT, USER
from fadewell.text.terms import index_terms
from fadewell.writing.entries import statements_in, with_entries

EXTRACTIVE = "extractive"

_TIME_WORD = re.compile(
    r"\b(?:ago|just|last|recently|since|(?:day|week|month|year)s?|\d\d?(?::\d\d| ?[ap]m))\b",
    re.IGNORECASE,
)
_LONGEST_EVENT = timedelta(days=31)
_MOST_DATES = 8
_SENTENCES_OF_TURN = 12
_SENTENCES_OF_FACT = 40


class _Span(NamedTuple):
    start: int
    stop: int
    is_sentence: int


@dataclass
class Analysed:
    row: Row
    passages: list[Passage]
    reading: Reading
    entries: list["Analysed"] = field(default_factory=list)  # What it adds to the profile.
    similar: dict[str, float] = field(default_factory=dict)  # Memory ids, found by `linking`.
    ended: Sequence[StatementRow] = ()  # For an edit: what was outdated before, and stays so.


@no_fork()  # It may import a module or hold a lock, which a child would wait on for ever.
def analyse(
    op: Operation,
    rows: Sequence[Row],
    *,
    known_vectors: dict[str, Vectors] | None = None,
) -> list[Analysed]:
    """No text is embedded twice. `known_vectors` may supply some, and gains the others."""
    known = {} if known_vectors is None else known_vectors
    op.parts.settle_embedder()
    embed = partial(_embed, op, known)
    told = with_entries(op, rows, embed)
    rows = [row for row, _ in told]
    readings = [with_moves_checked(op, reading, embed) for reading in read(op, rows)]
    analysed = _analysed(op, rows, readings, known)
    for item, (_, entries) in zip(analysed, told, strict=True):
        readings = [Reading(statements=statements_in(e, item.reading.statements)) for e in entries]
        _reuse_sentence_vectors(entries, known)
        item.entries = _analysed(op, entries, readings, known) if entries else []
    return analysed


def _analysed(
    op: Operation, rows: Sequence[Row], readings: Sequence[Reading], known: dict[str, Vectors]
) -> list[Analysed]:
    analysed = []
    for row, cut, reading in zip(rows, _cut(op, rows, known), readings, strict=True):
        passages = [passage for passage, _ in cut]
        row = with_columns(
            row,
            reader_version=op.parts.reader.version,
            dates=_relative_dates([found for p, found in cut if not p.is_sentence]),
        )
        if op.config.fidelity.enabled:
            row = with_columns(row, **condensed_columns(row.text, reading))
        analysed.append(Analysed(row, passages, reading))
    return analysed


def cut_passages(op: Operation, rows: Sequence[Row]) -> list[list[Passage]]:
    """Each row's searchable passages, without the parser's work."""
    return [[passage for passage, _ in cut] for cut in _cut(op, rows, {})]


def read(op: Operation, rows: Sequence[Row]) -> list[Reading]:
    parsed = [row for row in rows if _needs_reader(row)]
    quickly = not any(row.is_fact for row in parsed)
    readings = iter(op.parts.reader.read([_own_words(row) for row in parsed], quickly=quickly))
    return [
        _with_borrowed_names(row, next(readings)) if _needs_reader(row) else read_by_rule(row.text)
        for row in rows
    ]


def _own_words(row: Row) -> str:
    """Borrowed words state nothing of their speaker, and so outdate nothing."""
    return re.sub("\n{3,}", "\n\n", own_text(row.text, row.findings.borrowed))


def _with_borrowed_names(row: Row, reading: Reading) -> Reading:
    names = [
        name
        for start, stop, _ in row.findings.borrowed
        for name in names_by_rule(row.text[start:stop])
    ]
    return reading._replace(names=list(dict.fromkeys([*reading.names, *names])))


def _needs_reader(row: Row) -> bool:
    """Documents and the assistant's advice outdate nothing, so their statements are not read."""
    return not row.is_document and row.speaker.id != ASSISTANT


def condensed_columns(text: str, reading: Reading) -> dict[str, Any]:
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
    _embed(op, known, texts)
    return [
        [_passage(row, span, known[row.text[span.start : span.stop]]) for span in own]
        for row, own in spans
    ]


def _embed(op: Operation, known: dict[str, Vectors], texts: list[str]) -> Vectors:
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        known.update(zip(new, op.parts.encoder.passages(new), strict=True))
    return np.array([known[text] for text in texts])


def _reuse_sentence_vectors(entries: list[Row], known: dict[str, Vectors]) -> None:
    """An entry is often a whole sentence but for its full stop."""
    for entry in entries:
        if (vector := known.get(f"{entry.text}.")) is not None:
            known.setdefault(entry.text, vector)


def _spans(row: Row) -> list[_Span]:
    """Chunks, and then the sentences of a fact or of the user's turn. Others get chunks alone."""
    spans = [_Span(*span, is_sentence=0) for span in chunk_spans(row.text)]
    is_users = row.speaker.id == USER or (row.speaker.role or "").lower() == "user"
    if is_users and not (row.is_entry or row.is_document):
        most = _SENTENCES_OF_TURN if row.is_turn else _SENTENCES_OF_FACT
        spans += [_Span(*span, is_sentence=1) for span in sentence_passages(row.text, most)]
    return spans


def _passage(row: Row, span: _Span, vector: Vectors) -> tuple[Passage, list[Mention]]:
    text = row.text[span.start : span.stop]
    is_borrowed = any(start <= span.start < stop for start, stop, _ in row.findings.borrowed)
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
