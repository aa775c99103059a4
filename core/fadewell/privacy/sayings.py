"""The stored clauses that lie near some words, and how alike they are."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fadewell.calls.operation import Operation
from fadewell.history.links import ASKED
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import similarity
from fadewell.models.embedding.products import dots
from fadewell.storage.row import Row
from fadewell.text.clauses import clauses_in
from fadewell.text.echoes import term_digests
from fadewell.text.questions import with_question
from fadewell.text.spans import Span, overlap
from fadewell.text.terms import terms

_NEAREST = 60  # Passages, for each of the words.
_MOST_POSTINGS = 200  # For each term.
_MOST_WITHHELD = 100
_MOST_QUEUED, _READ_OF_QUEUED = 50, 4_000  # Texts, and characters of each.
_SHORT_TEXT = 600  # Characters. Of a longer one, only the passages that were found are compared.


class Saying(NamedTuple):
    """One clause of a stored text."""

    row: Row
    span: Span
    sentence: Span
    entry: Row | None = None  # The one that rests on it.

    @property
    def words(self) -> str:
        return self.row.full_text[slice(*self.span)]

    @property
    def telling(self) -> str:
        """Its words as they make sense alone."""
        return with_question(self.words, (self.entry or self.row).findings.question)

    @property
    def terms(self) -> set[str]:
        return set(terms(self.words))

    @property
    def place(self) -> tuple[int, Span]:
        return self.row.seq, self.span


class Sayings:
    """For one request. `counts` says which memories it may reach. No text is embedded twice."""

    def __init__(self, op: Operation, counts: Callable[[Row], bool] = lambda row: True) -> None:
        self.op, self._counts = op, counts
        self.vectors = op.parts.encoder.embedding_once({})
        self._baseline = op.parts.ledger.store().baseline

    def of(self, rows: Iterable[Row]) -> list[Saying]:
        rows = list({row.seq: row for row in rows}.values())
        entries: dict[str | None, list[Row]] = defaultdict(list)
        with self.op.read() as tables:
            for each in tables.memories.derived_from(row.id for row in rows):
                entries[each.derived_from] += [each] if each.is_copy and each.source_span else []
        return [
            Saying(
                row, span, sentence, next((e for e in entries[row.id] if e.rests_on(span)), None)
            )
            for row in rows
            for span, sentence in clauses_in(
                row.text, [*filter(None, (e.source_span for e in entries[row.id]))]
            )
        ]

    def near(self, texts: Sequence[str], topic: str | None = None) -> list[Saying]:
        """Those found by the texts' meaning or their words, and the entries on a topic."""
        vectors = self.vectors(texts)
        digests = [each for text in texts for each in term_digests(text)]
        with self.op.read() as tables:
            found = [seqs for seqs, _ in self.op.parts.index.nearest(tables, vectors, _NEAREST)]
            postings = tables.passages.postings(digests, _MOST_POSTINGS)
            found += [seqs for seqs in postings if len(seqs) < _MOST_POSTINGS]
            passages = tables.passages.owners([s for seqs in found for s in seqs.tolist()]).values()
            places = defaultdict(list)
            for passage in passages:
                places[passage.id].append((passage.start, passage.stop))
            rows = tables.memories.with_ids(places)
            entries = [e for e in tables.entries.own() if topic and e.findings.topic == topic]
            for entry in (each for each in [*rows, *entries] if each.is_entry):
                places[entry.memory_id].append((entry.is_copy and entry.source_span) or entry.span)
            for row in tables.memories.queued(_MOST_QUEUED):
                places[row.id].append((0, _READ_OF_QUEUED))
            rows = [row for row in tables.memories.with_ids(places) if not row.is_copy]
        return [
            each
            for each in self.of(filter(self._counts, rows))
            if len(each.row.text) <= _SHORT_TEXT
            or any(overlap(each.span, place) for place in places[each.row.id])
        ]

    def everything(self, thread: str | None) -> list[Saying]:
        """Of the scope, or of one thread."""
        with self.op.read() as tables:
            rows = tables.memories.in_thread(thread) if thread else tables.memories.page(0, 2**62)
        return self.of(row for row in rows if self._counts(row) and not row.is_copy)

    def withheld(self) -> list[Saying]:
        """The clauses that the latest requests withheld, so that a repeated one finds the same."""
        with self.op.read() as tables:
            links = tables.links.withholding([ASKED])[-_MOST_WITHHELD:]
            rows = {row.seq: row for row in tables.memories.with_seqs(e.target for e in links)}
        found = (Saying(rows[each.target], each.span, each.span) for each in links)
        return [each for each in found if self._counts(each.row)]

    def likeness(
        self, texts: Sequence[str], to: Sequence[str], vectors: Vectors | None = None
    ) -> list[float]:
        """Of each text to the closest of the others, or to `vectors` that stand for them.

        It runs from 0 for unrelated to 1. In a language that the model lacks, shared words count.
        """
        if not (texts and to):
            return [0.0] * len(texts)
        cosines = dots(self.vectors(to) if vectors is None else vectors, self.vectors(texts))
        alike = similarity(cosines.max(axis=0), self._baseline).tolist()
        return [
            each if self.op.parts.encoder.can_read(text) else _shared_words(text, to)
            for text, each in zip(texts, alike, strict=True)
        ]


def _shared_words(text: str, others: Sequence[str]) -> float:
    own = set(terms(text))
    return max(len(own & {*terms(other)}) for other in others) / max(len(own), 1)
